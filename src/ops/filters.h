/* Each neighbourhood filter ends by turning its sums into a byte. Both back ends do that with these
 * functions, so they round alike. */
#pragma once

#include <math.h>

#include "ops/alpha.h"

/* A separable filter's taps sum to 2^TAP_SHIFT; its sharpening is scaled by 2^SHARPEN_SHIFT. */
enum { TAP_SHIFT = 8, SHARPEN_SHIFT = 8 };

PORTABLE uint8_t sharpen_sample(int centre, int filtered, int32_t sharpen)
{
    return clamp_byte(centre + round_shift(sharpen * (centre - filtered), SHARPEN_SHIFT));
}

PORTABLE uint8_t threshold_sample(int centre, int mean, int offset)
{
    return centre > mean - offset ? 255 : 0;
}

PORTABLE uint8_t stencil_sample(int64_t sum, int32_t offset)
{
    return clamp_byte_wide(round_shift_wide(sum + offset, STENCIL_SHIFT));
}

/* `sum` adds up weight * stand_in_scaled. This is stencil_sample of sum / alpha, rounded once. */
PORTABLE uint8_t stencil_stand_in_sample(int64_t sum, int32_t offset, int alpha)
{
    int64_t bias = (int64_t)offset + (1 << (STENCIL_SHIFT - 1));
    int64_t scaled = (sum + bias * alpha) >> STENCIL_SHIFT;
    if (alpha == 0 || scaled <= 0)
        return 0;
    return scaled >= (int64_t)255 * alpha ? 255 : (uint8_t)((uint32_t)scaled / (uint32_t)alpha);
}

/* The rounded length of (gx, gy), clipped. The root of a whole number up to 255^2 lies 1/2048 or
 * more from any half, far beyond a float's error, so every processor rounds it alike. */
PORTABLE uint8_t gradient_length(int gx, int gy)
{
    int square = min_int(gx * gx + gy * gy, 255 * 255);
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, nor near a half
    return (uint8_t)(int)(sqrtf((float)square) + 0.5F);
}

/* `gx` and `gy` are Sobel's sums of stand_in_scaled. */
PORTABLE uint8_t gradient_stand_in_length(int gx, int gy, int alpha)
{
    if (alpha == 0)
        return 0;
    uint32_t across = round_divide((uint32_t)max_int(gx, -gx), (uint32_t)alpha);
    uint32_t down = round_divide((uint32_t)max_int(gy, -gy), (uint32_t)alpha);
    return gradient_length((int)across, (int)down);
}
