/* The averaged rule for alpha, a run of `count` samples at a time. These are inline so that each
 * instruction set gets its own. */
#pragma once

#include "cpu/ops/ops.h"
#include "ops/alpha.h"

ALWAYS_INLINE void add_weighed_pixels(int channels, uint32_t *restrict sums,
                                      const uint8_t *restrict in, int count, uint32_t weight)
{
    const int colours = colour_count(channels);
    for (int i = 0; i < count; i += channels) {
        uint32_t share = has_alpha(channels) ? weight * in[i + colours] : weight;
        for (int c = 0; c < channels; c++)
            sums[i + c] += c < colours ? share * in[i + c] : share;
    }
}

/* Adds weight * colour * alpha and weight * alpha; without alpha, weight * colour. */
ALWAYS_INLINE void add_weighed(uint32_t *sums, const uint8_t *in, int count, int channels,
                               uint32_t weight)
{
    if (channels == 4)
        add_weighed_pixels(4, sums, in, count, weight);
    else if (channels == 2)
        add_weighed_pixels(2, sums, in, count, weight);
    else
        add_weighed_pixels(1, sums, in, count, weight);
}

/* round_divide by way of a reciprocal, which vectorises. With the added half, the quotient lies
 * 2^-25 or more from any whole number: far beyond a double's error. */
ALWAYS_INLINE uint8_t divide_to_byte(uint32_t sum, uint32_t divisor)
{
    const double sign_bit = 2147483648.0; /* only signed numbers convert in one instruction */
    double dividend = (int32_t)((sum + divisor / 2) ^ 0x80000000U) + (sign_bit + 0.5);
    return (uint8_t)(int32_t)(dividend * (1.0 / (int32_t)divisor));
}

ALWAYS_INLINE void store_averaged_pixels(int channels, const uint32_t *restrict sums,
                                         uint32_t total_weight, int count, uint8_t *restrict out)
{
    const int colours = channels - 1;
    for (int i = 0; i < count; i += channels) {
        uint32_t alpha_sum = sums[i + colours];
        uint8_t alpha = divide_to_byte(alpha_sum, total_weight);
        uint8_t shown = alpha ? 0xFF : 0;
        for (int c = 0; c < colours; c++)
            out[i + c] = divide_to_byte(sums[i + c], alpha_sum + (alpha_sum == 0)) & shown;
        out[i + colours] = alpha;
    }
}

/* Turns the sums of add_weighed into pixels, as averaged_colour does. */
ALWAYS_INLINE void store_averaged(const uint32_t *restrict sums, uint32_t total_weight, int count,
                                  int channels, uint8_t *restrict out)
{
    if (channels == 4) {
        store_averaged_pixels(4, sums, total_weight, count, out);
    } else if (channels == 2) {
        store_averaged_pixels(2, sums, total_weight, count, out);
    } else {
        for (int i = 0; i < count; i++)
            out[i] = divide_to_byte(sums[i], total_weight);
    }
}
