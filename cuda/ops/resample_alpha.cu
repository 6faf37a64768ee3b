/* Resampling with alpha, a thread to each output pixel of a pass. The first pass premultiplies as
 * it reads, the last divides as it writes, and between them a sample is an int32. */
#include "ops/alpha.h"
#include "pixels.cuh"
#include "records.cuh"
#include "resample_passes.cuh"

template <int CHANNELS>
struct alignas(CHANNELS * sizeof(int32_t)) Premultiplied {
    int32_t colours[CHANNELS - 1], alpha;
};

struct PremultipliedParams {
    Jobs<PassJob> jobs;
    Pass pass;
};

template <int CHANNELS>
DEVICE Premultiplied<CHANNELS> premultiply(uint32_t pixel)
{
    int alpha = (int)byte_of(pixel, CHANNELS - 1);
    Premultiplied<CHANNELS> result;
#pragma unroll
    for (int c = 0; c < CHANNELS - 1; c++)
        result.colours[c] = premultiplied_colour((int)byte_of(pixel, c), alpha);
    result.alpha = premultiplied_alpha(alpha);
    return result;
}

template <int CHANNELS>
DEVICE uint32_t straighten(const Premultiplied<CHANNELS> &pixel)
{
    uint8_t bytes[WORD_BYTES] = {};
#pragma unroll
    for (int c = 0; c < CHANNELS - 1; c++)
        bytes[c] = straight_colour(pixel.colours[c], pixel.alpha);
    bytes[CHANNELS - 1] = straight_alpha(pixel.alpha);
    return pack_word(bytes);
}

template <int CHANNELS>
DEVICE Premultiplied<CHANNELS> resample_pixel(const PassJob &job, Pass pass, int x, int y)
{
    int output = pass.is_down ? y : x;
    int first = __ldg(&job.axis.first[output]);
    const int32_t *weights = &job.axis.weights[output * job.axis.taps];
    int64_t colours[CHANNELS - 1] = {};
    int64_t alpha = 0;
    for (int tap = 0; tap < job.axis.taps; tap++) {
        const uint8_t *row = row_of(job.in, job.first_row + (pass.is_down ? first + tap : y));
        int column = pass.is_down ? x : first + tap;
        Premultiplied<CHANNELS> input =
            pass.is_first ? premultiply<CHANNELS>(load_pixel<CHANNELS>(row, column))
                          : reinterpret_cast<const Premultiplied<CHANNELS> *>(row)[column];
        int64_t weight = __ldg(&weights[tap]);
#pragma unroll
        for (int c = 0; c < CHANNELS - 1; c++)
            colours[c] += weight * input.colours[c];
        alpha += weight * input.alpha;
    }

    Premultiplied<CHANNELS> result;
    result.alpha = resampled_alpha(alpha);
#pragma unroll
    for (int c = 0; c < CHANNELS - 1; c++)
        result.colours[c] = resampled_colour(colours[c], result.alpha);
    return result;
}

template <int CHANNELS>
static __global__ void __launch_bounds__(PIXEL_THREADS)
    premultiplied_kernel(GRID_CONSTANT PremultipliedParams params)
{
    Placed<PassJob> job = this_job(params.jobs);
    int x = job.left + (int)(threadIdx.x % WARP);
    int y = job.top + (int)(threadIdx.x / WARP);
    if (!contains(job.out.shape, x, y))
        return;
    Premultiplied<CHANNELS> pixel = resample_pixel<CHANNELS>(job, params.pass, x, y);
    if (params.pass.is_last)
        store_pixel<CHANNELS>(row_of(job.out, y), x, straighten(pixel));
    else
        reinterpret_cast<Premultiplied<CHANNELS> *>(row_of(job.out, y))[x] = pixel;
}

bool record_premultiplied_resample(Recorder *recorder, const OpWork *works, int count)
{
    bool gray = works[0].in.shape.channels == 2;
    auto kernel = gray ? premultiplied_kernel<2> : premultiplied_kernel<4>;
    return record_passes(recorder, works, count, sizeof(int32_t),
                         [&](Pass pass, const PassJob *jobs) {
                             auto describe = [&](PassJob &job, int index) {
                                 job = jobs[index];
                                 return true;
                             };
                             PremultipliedParams params = {{}, pass};
                             return stage_jobs(recorder, works, count, {WARP, PIXEL_WARPS},
                                               &params.jobs, describe) &&
                                    launch_tiles(recorder, kernel, PIXEL_THREADS, params);
                         });
}
