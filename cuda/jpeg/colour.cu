/* Upsamples chroma as libjpeg's "fancy" mode does, and converts YCbCr to RGB. A thread makes a run
 * of 16 pixels in registers, so that its loads and stores are whole aligned vectors. */
#include "jpeg/planes.cuh"
#include "ops/words.cuh"

namespace {

constexpr int THREADS = 128, HALF_RUN = COLOUR_RUN / 2;

struct ColourParams {
    const ColourJob *jobs;
    TileMap map;
};

PORTABLE int runs_across(const ColourJob &job)
{
    return ceil_div(job.out.shape.width, COLOUR_RUN);
}

PORTABLE uint32_t run_count(const ColourJob &job)
{
    return static_cast<uint32_t>(runs_across(job)) * job.out.shape.height;
}

DEVICE void load_run(const uint8_t *from, int *samples)
{
    uint4 loaded = __ldg(reinterpret_cast<const uint4 *>(from));
    uint32_t words[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int i = 0; i < COLOUR_RUN; i++)
        samples[i] = static_cast<int>(byte_of(words[i / 4], i % 4));
}

/* Adds `weight` times the samples from x - 1 to x + HALF_RUN. The left edge is clamped. */
DEVICE void add_half_run(const uint8_t *row, int x, int weight, int *sums)
{
    uint2 loaded = __ldg(reinterpret_cast<const uint2 *>(row + x));
    sums[0] += weight * __ldg(row + max(x - 1, 0));
#pragma unroll
    for (int i = 0; i < HALF_RUN; i++)
        sums[i + 1] += weight * static_cast<int>(byte_of(i < 4 ? loaded.x : loaded.y, i % 4));
    sums[HALF_RUN + 1] += weight * __ldg(row + x + HALF_RUN);
}

/* A plane reaches a sample beyond what the region needs wherever the component does, so clamping to
 * the plane is clamping to the component. (x, y) is the run's place in the picture. */
DEVICE void upsample(const ColourJob &job, const Image &plane, int x, int y, int *samples)
{
    int row = (job.halves_rows ? y / 2 : y) - job.chroma_rect.y;
    if (job.upsampling == UPSAMPLE_NONE) {
        load_run(image_row(&plane, row) + (x - job.chroma_rect.x), samples);
        return;
    }
    bool both = job.upsampling == UPSAMPLE_BOTH;
    int column = x / 2 - job.chroma_rect.x;
    int sums[HALF_RUN + 2] = {}; /* four times the samples */
    add_half_run(image_row(&plane, row), column, both ? 3 : 4, sums);
    if (both) {
        int far_row = clamp_int(y % 2 ? row + 1 : row - 1, 0, plane.shape.height - 1);
        add_half_run(image_row(&plane, far_row), column, 1, sums);
    }

    int far_weight = job.upsampling == UPSAMPLE_REPEAT ? 0 : 1;
    int even_bias = upsampling_bias(job.upsampling, false);
    int odd_bias = upsampling_bias(job.upsampling, true);
    int last = plane.shape.width - 1 - column;
#pragma unroll
    for (int i = 0; i < HALF_RUN; i++) {
        int near = (4 - far_weight) * sums[i + 1], right = i < last ? sums[i + 2] : sums[i + 1];
        samples[2 * i] = (near + far_weight * sums[i] + even_bias) >> 4;
        samples[2 * i + 1] = (near + far_weight * right + odd_bias) >> 4;
    }
}

/* The sample is in byte 2, where pack_samples looks for it. */
DEVICE uint32_t clamp_scaled(int scaled)
{
    return clamp_int(scaled, 0, 0xffffff);
}

DEVICE uint32_t pack_samples(const uint32_t *scaled)
{
    return gather_bytes(scaled[0], scaled[1], scaled[2], scaled[3], 2);
}

__global__ void __launch_bounds__(THREADS) convert_to_rgb(ColourParams params)
{
    Tile tile = this_tile(params.map);
    const ColourJob &job = params.jobs[tile.picture];
    uint32_t index = tile.index * THREADS + threadIdx.x;
    if (index >= run_count(job))
        return;
    int x = static_cast<int>(index % runs_across(job)) * COLOUR_RUN;
    int y = static_cast<int>(index / runs_across(job));

    int luma[COLOUR_RUN], cb[COLOUR_RUN], cr[COLOUR_RUN];
    load_run(image_row(&job.luma, y) + x, luma);
    upsample(job, job.cb, job.rect.x + x, job.rect.y + y, cb);
    upsample(job, job.cr, job.rect.x + x, job.rect.y + y, cr);

    uint32_t rgb[3 * COLOUR_RUN];
#pragma unroll
    for (int i = 0; i < COLOUR_RUN; i++) {
        int base = luma[i] * 65536 + 32768, blue = cb[i] - 128, red = cr[i] - 128;
        rgb[3 * i] = clamp_scaled(base + RED_BY_CR * red);
        rgb[3 * i + 1] = clamp_scaled(base + GREEN_BY_CB * blue + GREEN_BY_CR * red);
        rgb[3 * i + 2] = clamp_scaled(base + BLUE_BY_CB * blue);
    }

    auto *to = reinterpret_cast<uint4 *>(image_row(&job.out, y) + 3 * x);
    int bytes_left = 3 * (job.out.shape.width - x);
#pragma unroll
    for (int part = 0; part < 3; part++) {
        const uint32_t *from = rgb + 16 * part;
        if (16 * part < bytes_left)
            to[part] = {pack_samples(from), pack_samples(from + 4), pack_samples(from + 8),
                        pack_samples(from + 12)};
    }
}

} // namespace

bool colour_record(Recorder *recorder, Staged<ColourJob> jobs, int count)
{
    uint32_t tiles[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++)
        tiles[i] = (run_count(jobs.host[i]) + THREADS - 1) / THREADS;
    ColourParams params = {jobs.device, {}};
    return recorder_map_tiles(recorder, tiles, count, &params.map) &&
           recorder_launch(recorder, convert_to_rgb, {params.map.blocks, THREADS}, params);
}
