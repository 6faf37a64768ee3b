/* Times the op kernels on a card, each on a batch of noise that is larger than the cache, after
 * checking its results against the CPU's.
 *
 *     bench-ops [TEXT [MEGABYTES]]
 *
 * TEXT picks the cases whose pipeline contains it, and MEGABYTES is the most that a batch reads. */
#include <stdio.h>
#include <string.h>

#include "bench.cuh"
#include "core/clock.h"
#include "ops/records.cuh"

namespace {

constexpr Shape HD_GRAY = {1920, 1080, 1}, HD_RGB = {1920, 1080, 3}, HD_RGBA = {1920, 1080, 4};
constexpr Shape HD_GRAY_ALPHA = {1920, 1080, 2};
constexpr Shape CAMERA = {4032, 3024, 3}, CAMERA_QUARTER = {1008, 756, 3}, SMALL = {340, 340, 3};

constexpr Case CASES[] = {
    {"invert", HD_GRAY},
    {"invert", CAMERA},
    {"colormap", HD_GRAY},
    {"gray", CAMERA},
    {"saturation:1.5", CAMERA},
    {"--srgb", CAMERA},
    {"--srgb", HD_RGBA},
    {"flatten", HD_RGBA},
    {"pad:2000x1200", HD_RGB},
    {"normalize", HD_RGB},
    {"threshold:otsu", HD_GRAY},
    {"flop", HD_GRAY},
    {"flop", CAMERA},
    {"transpose", HD_GRAY},
    {"transpose", CAMERA},
    {"blur:5,1.5", HD_GRAY},
    {"blur:5,1.5", CAMERA},
    {"blur:5,1.5", HD_RGBA},
    {"blur:5,1.5", HD_GRAY_ALPHA},
    {"blur:7", HD_RGBA},
    {"blur:9", HD_RGB},
    {"blur:15", HD_RGB},
    {"blur:101", HD_RGB},
    {"sharpen", HD_RGB},
    {"box:5", HD_GRAY},
    {"box:5", CAMERA},
    {"box:15", HD_GRAY},
    {"box:15", HD_RGB},
    {"box:255", HD_RGB},
    {"median:3", HD_GRAY},
    {"median:3", HD_RGB},
    {"median:5", HD_GRAY},
    {"median:5", HD_RGB},
    {"median:9", HD_GRAY},
    {"sobel", HD_GRAY},
    {"convolve:0 -1 0;-1 5 -1;0 -1 0", HD_RGB},
    {"diffuse:16", HD_GRAY},
    {"resize:512x512", HD_GRAY},
    {"resize:224x224", SMALL, true},
    {"resize:512x384", CAMERA_QUARTER},
    {"resize:2016x1512", CAMERA},
    {"resize:512x512", HD_RGBA},
    {"rotate:30", HD_GRAY},
    {"rotate:30", HD_RGB},
    {"rotate:30", HD_RGBA},
};

using RecordFunction = bool (*)(Recorder *recorder, const OpWork *works, int count);

/* Ops that can read through a texture are timed both ways. */
struct Way {
    const char *name;
    RecordFunction record;
};

template <bool THROUGH_TEXTURES>
bool record_warp_by(Recorder *recorder, const OpWork *works, int count)
{
    return record_warp_reading(recorder, works, count, THROUGH_TEXTURES);
}

struct Bench {
    Pool pool;
    SoloRecorder solo;
    double copy_rate = 0; /* in bytes a second, read and written */
};

bool measure_copy(Bench *bench, Error *err)
{
    const Pool &pool = bench->pool;
    auto copy = [&] {
        return cuda_ok(cudaMemcpyAsync(pool.outputs.data, pool.inputs.data, pool.size,
                                       cudaMemcpyDeviceToDevice, nullptr),
                       "copying", err);
    };
    cudaDeviceProp card = {};
    double seconds = 0;
    if (!cuda_ok(cudaGetDeviceProperties(&card, 0), "asking for the card's name", err) ||
        !time_on_card(copy, &seconds, err))
        return false;
    bench->copy_rate = 2 * (double)pool.size / seconds;
    printf("%s copies at %.0f GB/s, read and written. Times are in microseconds a picture.\n",
           card.name, bench->copy_rate * 1e-9);
    printf("%-16s %-12s %-7s %5s %8s %6s %5s %5s %8s\n", "pipeline", "input", "reads", "batch",
           "card", "GB/s", "copy", "host", "NPP");
    return true;
}

bool measure(Bench *bench, const Case &wanted, const Workload &workload, Way way, Error *err)
{
    SoloRecorder &solo = bench->solo;
    const Pool &pool = bench->pool;
    auto record = [&](Recorder *recorder) {
        return way.record(recorder, workload.works, workload.count);
    };
    /* Noise in the outputs keeps an earlier way's results from passing the check. */
    if (!cuda_ok(
            cudaMemcpy(pool.outputs.data, pool.inputs.data, pool.size, cudaMemcpyDeviceToDevice),
            "copying", err) ||
        !solo.record(record, err) || !solo.run(err) || !workload.check(pool, err))
        return false;

    double started = clock_now();
    if (!solo.record(record, err))
        return false;
    double host = clock_now() - started;
    double card = 0, npp = 0;
    if (!solo.upload(err) || !time_on_card([&] { return solo.replay(err); }, &card, err))
        return false;
    bool npp_ran = time_npp(workload, &npp, err);

    char input[32];
    snprintf(input, sizeof input, "%dx%dx%d%s", wanted.shape.width, wanted.shape.height,
             wanted.shape.channels, wanted.is_ragged ? "+" : "");
    double rate = workload.bytes() / card;
    double scale = 1e6 / workload.count;
    printf("%-16.16s %-12s %-7s %5d %8.2f %6.0f %4.0f%% %5.1f", wanted.pipeline, input, way.name,
           workload.count, card * scale, rate * 1e-9, 100 * rate / bench->copy_rate, host * scale);
    if (npp > 0)
        printf(" %8.2f", npp * scale);
    printf("\n");
    return npp_ran;
}

bool run_case(Bench *bench, const Case &wanted, Error *err)
{
    Workload workload;
    if (!workload.create(wanted, bench->pool, err))
        return false;
    auto measure_way = [&](Way way) { return measure(bench, wanted, workload, way, err); };
    OpKind kind = workload.works[0].op->kind;
    if (kind == OP_WARP)
        return measure_way({"loads", record_warp_by<false>}) &&
               measure_way({"texture", record_warp_by<true>});
    if (kind == OP_RESAMPLE && !has_alpha(wanted.shape.channels))
        return measure_way({"", ops_record}) && measure_way({"loads", record_resample_by_passes}) &&
               measure_way({"texture", record_resample_through_textures});
    return measure_way({"", ops_record});
}

} // namespace

int main(int argc, char **argv)
{
    constexpr long DEFAULT_MEGABYTES = 256;
    const char *text = argc > 1 ? argv[1] : "";
    long megabytes = argc > 2 ? strtol(argv[2], nullptr, 10) : DEFAULT_MEGABYTES;
    if (argc > 3 || megabytes < 1) {
        fprintf(stderr, "usage: %s [TEXT [MEGABYTES]]\n", argv[0]);
        return 2;
    }

    Bench bench;
    Error err = {};
    if (!bench.pool.create(size_mul(megabytes, 1 << 20), &err) || !measure_copy(&bench, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    int status = 0;
    for (const Case &wanted : CASES) {
        if (strstr(wanted.pipeline, text) && !run_case(&bench, wanted, &err)) {
            printf("%s FAILED: %s\n", wanted.pipeline, err.message);
            status = 1;
        }
        fflush(stdout);
    }
    return status;
}
