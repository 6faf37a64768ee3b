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

/* Chroma is handed on with this taken off. */
constexpr int NEUTRAL = 128;

DEVICE void load_run(const uint8_t *from, int *samples)
{
    Chunk run;
    load_chunk(from, run.words);
#pragma unroll
    for (int i = 0; i < COLOUR_RUN; i++)
        samples[i] = dot_signed_bytes(run.words[i / 4], 1U << 8 * (i % 4), -NEUTRAL);
}

/* Word i has sample x + i - 1 of both rows, and then sample x + i of both. The left edge is
 * clamped. */
DEVICE void load_squares(const uint8_t *near, const uint8_t *far, int x, uint32_t *squares)
{
    auto load_pair = [=](int at) { return __byte_perm(__ldg(near + at), __ldg(far + at), 0x4040); };
    uint2 a = __ldg(reinterpret_cast<const uint2 *>(near + x));
    uint2 b = __ldg(reinterpret_cast<const uint2 *>(far + x));
#pragma unroll
    for (int i = 0; i < HALF_RUN; i += 2)
        squares[i + 1] = __byte_perm(i < 4 ? a.x : a.y, i < 4 ? b.x : b.y, i % 4 ? 0x7362 : 0x5140);
#pragma unroll
    for (int i = 0; i <= HALF_RUN; i += 2)
        squares[i] = __byte_perm(i ? squares[i - 1] : load_pair(max(x - 1, 0)),
                                 i < HALF_RUN ? squares[i + 1] : load_pair(x + HALF_RUN), 0x5432);
}

/* Sixteenths for a square, from quarters for its columns. The nearer row counts 3 to 1. */
DEVICE uint32_t square_weights(uint32_t left, uint32_t right)
{
    return (left | right << 16) * 0x0103;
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
    int far_row = row, column = x / 2 - job.chroma_rect.x;
    if (job.upsampling == UPSAMPLE_BOTH)
        far_row = clamp_int(y % 2 ? row + 1 : row - 1, 0, job.chroma_rect.height - 1);
    uint32_t squares[HALF_RUN + 1];
    load_squares(image_row(&plane, row), image_row(&plane, far_row), column, squares);

    int last = job.chroma_rect.width - 1 - column;
    uint32_t far = job.upsampling == UPSAMPLE_REPEAT ? 0 : 1;
    auto weigh = [&](uint32_t square, uint32_t weights, bool is_odd) {
        int bias = upsampling_bias(job.upsampling, is_odd) - 16 * NEUTRAL;
        return static_cast<int>(dot_bytes(square, weights, bias)) >> 4;
    };
#pragma unroll
    for (int i = 0; i < HALF_RUN; i++) {
        uint32_t odd_weights = i < last ? square_weights(4 - far, far) : square_weights(4, 0);
        samples[2 * i] = weigh(squares[i], square_weights(far, 4 - far), false);
        samples[2 * i + 1] = weigh(squares[i + 1], odd_weights, true);
    }
}

/* Byte `index` of the word in 65536ths, with the half that rounds a sum. */
DEVICE int scale_luma(uint32_t word, int index)
{
    return static_cast<int>(__byte_perm(word, 0x8000, 0x4054 | index << 8));
}

DEVICE uint32_t pack_samples(const int *scaled)
{
    return pack_clamped({scaled[0] >> YCC_SHIFT, scaled[1] >> YCC_SHIFT, scaled[2] >> YCC_SHIFT,
                         scaled[3] >> YCC_SHIFT});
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

    Chunk luma;
    int cb[COLOUR_RUN], cr[COLOUR_RUN];
    load_chunk(image_row(&job.luma, y) + x, luma.words);
    upsample(job, job.cb, job.rect.x + x, job.rect.y + y, cb);
    upsample(job, job.cr, job.rect.x + x, job.rect.y + y, cr);

    int rgb[3 * COLOUR_RUN];
#pragma unroll
    for (int i = 0; i < COLOUR_RUN; i++) {
        int base = scale_luma(luma.words[i / 4], i % 4);
        rgb[3 * i] = base + RED_BY_CR * cr[i];
        rgb[3 * i + 1] = base + GREEN_BY_CB * cb[i] + GREEN_BY_CR * cr[i];
        rgb[3 * i + 2] = base + BLUE_BY_CB * cb[i];
    }

    auto *to = reinterpret_cast<uint4 *>(image_row(&job.out, y) + 3 * x);
    int bytes_left = 3 * (job.out.shape.width - x);
#pragma unroll
    for (int part = 0; part < 3; part++) {
        const int *from = rgb + 16 * part;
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
