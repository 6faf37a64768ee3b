/* A small separable filter in one pass over a shared tile. A thread filters each row of its strip
 * with dot products of bytes, and the last few such sums, still in registers, down the strip. */
#include "small_filter.cuh"

#include "ops/filters.h"
#include "strips.cuh"

/* A word of an interleaved row holds four taps of a gray sample, or two of an RGB one. */
PORTABLE constexpr int taps_per_word(int channels)
{
    return (WORD_BYTES + channels - 1) / channels;
}

struct SmallFilterParams {
    Jobs<> jobs;
    SmallFilter filter;
    uint32_t across[MAX_SMALL_RADIUS + 1]; /* left to right, each at its sample's byte of a word */
};

template <int CHANNELS, int RADIUS>
DEVICE void filter_across(const StripRow<CHANNELS, RADIUS> &row, const uint32_t *weights,
                          uint32_t (&sums)[WORD_BYTES])
{
    constexpr int STEP = taps_per_word(CHANNELS);
#pragma unroll
    for (int i = 0; i < WORD_BYTES; i++) {
        sums[i] = 0;
#pragma unroll
        for (int tap = 0; tap <= 2 * RADIUS; tap += STEP)
            sums[i] =
                dot_bytes(row.at(i + (tap - RADIUS) * CHANNELS), weights[tap / STEP], sums[i]);
    }
}

template <int RADIUS>
DEVICE uint32_t filter_down(const uint32_t (*rows)[WORD_BYTES], const uint32_t *taps)
{
    uint32_t sums[WORD_BYTES];
    sum_down<RADIUS>(rows, taps, 1U << (SMALL_FILTER_SHIFT - 1), sums);
    return gather_bytes(sums[0], sums[1], sums[2], sums[3], SMALL_FILTER_SHIFT / 8);
}

DEVICE uint32_t sharpen_word(uint32_t centre, uint32_t filtered, int32_t sharpen)
{
    uint8_t bytes[WORD_BYTES];
#pragma unroll
    for (int i = 0; i < WORD_BYTES; i++)
        bytes[i] = sharpen_sample(extract_byte(centre, i), extract_byte(filtered, i), sharpen);
    return pack_word(bytes);
}

template <int CHANNELS, int RADIUS>
static __global__ void __launch_bounds__(STRIP_THREADS)
    small_filter_kernel(GRID_CONSTANT SmallFilterParams params)
{
    __shared__ StripTile<CHANNELS, RADIUS> tile;
    Placed<> job = this_job(params.jobs);
    tile.load(job, params.filter.border);
    Strip<CHANNELS, RADIUS> strip(tile, job);
    if (strip.is_outside())
        return;

    uint32_t rows[STRIP_ROWS + 2 * RADIUS][WORD_BYTES];
#pragma unroll
    for (int row = 0; row < STRIP_ROWS + 2 * RADIUS; row++) {
        filter_across(strip.read(row - RADIUS), params.across, rows[row]);
        int y = row - 2 * RADIUS;
        if (y < 0)
            continue;
        uint32_t word = filter_down<RADIUS>(&rows[y], params.filter.down);
        if (RADIUS == MAX_SMALL_RADIUS && params.filter.sharpen > 0)
            word = sharpen_word(strip.centre(y), word, params.filter.sharpen);
        strip.write(y, word);
    }
}

template <int RADIUS>
static bool record_radius(Recorder *recorder, const OpWork *works, int count,
                          const SmallFilter &filter)
{
    int channels = works[0].in.shape.channels;
    int step = taps_per_word(channels);
    SmallFilterParams params = {{}, filter, {}};
    for (int tap = 0; tap <= 2 * RADIUS; tap++) {
        uint32_t weight = filter.across[max_int(tap - RADIUS, RADIUS - tap)];
        params.across[tap / step] |= weight << 8 * channels * (tap % step);
    }
    auto kernel = channels == 1 ? small_filter_kernel<1, RADIUS> : small_filter_kernel<3, RADIUS>;
    return stage_jobs(recorder, works, count, STRIP_TILE, &params.jobs, describe_bytewise) &&
           launch_tiles(recorder, kernel, STRIP_THREADS, params);
}

bool record_small_filter(Recorder *recorder, const OpWork *works, int count,
                         const SmallFilter &filter)
{
    /* The commonest blurs have a kernel that is spared the wider taps and the sharpening. */
    if (filter.radius <= 2 && filter.sharpen <= 0)
        return record_radius<2>(recorder, works, count, filter);
    return record_radius<MAX_SMALL_RADIUS>(recorder, works, count, filter);
}
