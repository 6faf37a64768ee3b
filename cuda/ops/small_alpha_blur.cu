/* A small blur that weighs colour by alpha, on the strips of small_filter.cu. A tap times an alpha
 * fits 16 bits, so one dot product adds a colour of both the pixels that share a tap. A pixel's
 * colours are then divided by its alpha with one reciprocal. */
#include "small_alpha_blur.cuh"

#include <string.h>

#include "ops/filters.h"
#include "strips.cuh"

struct SmallAlphaBlurParams {
    Jobs<> jobs;
    SmallAlphaBlur blur;
};

/* Adds the word's low or high pair of samples, times two 16-bit weights, to `sum`. */
DEVICE uint32_t dot_half(uint32_t samples, bool high, uint32_t weights, uint32_t sum)
{
#if SM_VERSION >= 610
    return high ? __dp2a_hi(weights, samples, sum) : __dp2a_lo(weights, samples, sum);
#else
    return dot_halves(samples, high ? 0 : weights, high ? weights : 0, sum);
#endif
}

/* Starts a pixel's sums with its own share. It is in the low bytes of the word. */
template <int CHANNELS>
DEVICE void weigh_centre(uint32_t pixel, uint32_t tap, uint32_t *sums)
{
    uint32_t weight = sums[CHANNELS - 1] = dot_half(pixel, CHANNELS == 4, tap << 16, 0);
#pragma unroll
    for (int c = 0; c < CHANNELS - 1; c++)
        sums[c] = dot_half(pixel, c / 2, weight << 16 * (c % 2), 0);
}

/* Adds two pixels that have the same tap. */
template <int CHANNELS>
DEVICE void add_pair(uint32_t left, uint32_t right, uint32_t tap, uint32_t *sums)
{
    uint32_t first_two = __byte_perm(left, right, 0x5140);
    uint32_t last_two = CHANNELS == 2 ? first_two : __byte_perm(left, right, 0x7362);
    uint32_t weights = __byte_perm(last_two, 0, 0x4342) * tap;
#pragma unroll
    for (int c = 0; c < CHANNELS - 1; c++)
        sums[c] = dot_half(c < 2 ? first_two : last_two, c % 2, weights, sums[c]);
    sums[CHANNELS - 1] = dot_half(last_two, true, tap * 0x10001, sums[CHANNELS - 1]);
}

template <int CHANNELS, int RADIUS>
DEVICE void blur_across(const StripRow<CHANNELS, RADIUS> &row, const uint32_t *taps,
                        uint32_t (&sums)[WORD_BYTES])
{
#pragma unroll
    for (int at = 0; at < WORD_BYTES; at += CHANNELS) {
        weigh_centre<CHANNELS>(row.at(at), taps[0], sums + at);
#pragma unroll
        for (int away = 1; away <= RADIUS; away++)
            add_pair<CHANNELS>(row.at(at - away * CHANNELS), row.at(at + away * CHANNELS),
                               taps[away], sums + at);
    }
}

/* A float that lies just above 2^23 is rounded to a whole number, which is in its low bits. */
constexpr float ROUNDER = 1 << 23;
constexpr uint32_t ROUNDER_BITS = 0x4b000000;

struct Divisor {
    uint32_t value;
    float reciprocal; /* too small by one part in 65,536, which outweighs all errors of floats */
    uint32_t slack;   /* the most that rounds down, less what ROUNDER_BITS adds to a product */
};

DEVICE Divisor prepare_divisor(uint32_t value)
{
    float reciprocal = 0;
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"((float)value));
#else
    reciprocal = 1 / (float)value;
#endif
    return {value, reciprocal * (1 - 1.0F / 65536), (value - 1) / 2 - ROUNDER_BITS * value};
}

/* The low byte is round_divide(value, divisor), if that is a byte. The estimate is right or 1 too
 * small, and its remainder tells which. */
DEVICE uint32_t divide_to_byte(uint32_t value, Divisor divisor)
{
    float rounded = (float)value * divisor.reciprocal + ROUNDER;
    uint32_t estimate = 0;
    memcpy(&estimate, &rounded, sizeof estimate);
    return estimate + ((estimate * divisor.value + divisor.slack - value) >> 31);
}

/* As averaged_pixel, for each pixel of a word. */
template <int CHANNELS>
DEVICE uint32_t finish_word(const uint32_t (&sums)[WORD_BYTES])
{
    uint32_t bytes[WORD_BYTES], seen = 0;
#pragma unroll
    for (int at = 0; at < WORD_BYTES; at += CHANNELS) {
        uint32_t alpha_sum = sums[at + CHANNELS - 1];
        uint32_t alpha = bytes[at + CHANNELS - 1] = round_shift(alpha_sum, 2 * TAP_SHIFT);
        Divisor divisor = prepare_divisor(alpha_sum);
#pragma unroll
        for (int c = 0; c < CHANNELS - 1; c++)
            bytes[at + c] = divide_to_byte(sums[at + c], divisor);
        seen |= alpha ? UINT32_MAX >> 8 * (WORD_BYTES - CHANNELS) << 8 * at : 0;
    }
    return pack_bytes(bytes[0], bytes[1], bytes[2], bytes[3]) & seen;
}

template <int CHANNELS, int RADIUS>
static __global__ void __launch_bounds__(STRIP_THREADS)
    small_alpha_blur_kernel(GRID_CONSTANT SmallAlphaBlurParams params)
{
    __shared__ StripTile<CHANNELS, RADIUS> tile;
    Placed<> job = this_job(params.jobs);
    tile.load(job, params.blur.border);
    Strip<CHANNELS, RADIUS> strip(tile, job);
    if (strip.is_outside())
        return;

    uint32_t rows[STRIP_ROWS + 2 * RADIUS][WORD_BYTES];
#pragma unroll
    for (int row = 0; row < STRIP_ROWS + 2 * RADIUS; row++) {
        blur_across(strip.read(row - RADIUS), params.blur.across, rows[row]);
        int y = row - 2 * RADIUS;
        if (y < 0)
            continue;
        uint32_t sums[WORD_BYTES];
        sum_down<RADIUS>(&rows[y], params.blur.down, 0, sums);
        strip.write(y, finish_word<CHANNELS>(sums));
    }
}

template <int RADIUS>
static auto kernel_for(int channels)
{
    return channels == 2 ? small_alpha_blur_kernel<2, RADIUS> : small_alpha_blur_kernel<4, RADIUS>;
}

bool record_small_alpha_blur(Recorder *recorder, const OpWork *works, int count,
                             const SmallAlphaBlur &blur)
{
    int channels = works[0].in.shape.channels;
    auto kernel =
        blur.radius <= 2 ? kernel_for<2>(channels) : kernel_for<MAX_SMALL_ALPHA_RADIUS>(channels);
    SmallAlphaBlurParams params = {{}, blur};
    return stage_jobs(recorder, works, count, STRIP_TILE, &params.jobs, describe_bytewise) &&
           launch_tiles(recorder, kernel, STRIP_THREADS, params);
}
