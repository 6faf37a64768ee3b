/* Ops that mix neighbouring pixels weigh colour by alpha, so that hidden colour does not bleed.
 * This is their arithmetic, for the two rules that op.h defines and for resampling. */
#pragma once

#include "ops/op.h"
#include "ops/rounding.h"

/* Averaged. `colour_sum` adds up weight * colour * alpha, and `alpha_sum` weight * alpha. With
 * weights that total 65536 or less, both fit. The output's alpha is
 * round_divide(alpha_sum, total weight). */
PORTABLE uint8_t averaged_colour(uint32_t colour_sum, uint32_t alpha_sum, uint32_t out_alpha)
{
    return out_alpha ? (uint8_t)round_divide(colour_sum, alpha_sum) : 0;
}

/* The mean that an unsharp mask or an adaptive threshold compares a sample with. Where all around
 * it is transparent, that is the sample itself. */
PORTABLE uint8_t averaged_surround(uint32_t colour_sum, uint32_t alpha_sum, uint32_t mean_alpha,
                                   uint8_t centre)
{
    return mean_alpha ? (uint8_t)round_divide(colour_sum, alpha_sum) : centre;
}

/* Stand-in: what a neighbour counts as, times the centre's alpha. From 0 to 255 * 255. */
PORTABLE int stand_in_scaled(int centre, int centre_alpha, int neighbour, int neighbour_alpha)
{
    return centre * centre_alpha + min_int(neighbour_alpha, centre_alpha) * (neighbour - centre);
}

/* Resampling works on premultiplied samples of 20 bits, which keep faint colours exact. */
enum { PREMULTIPLIED_SCALE = 16, PREMULTIPLIED_ALPHA_SCALE = 255 * PREMULTIPLIED_SCALE };

PORTABLE int32_t premultiplied_alpha(int alpha)
{
    return PREMULTIPLIED_ALPHA_SCALE * alpha;
}

PORTABLE int32_t premultiplied_colour(int colour, int alpha)
{
    return PREMULTIPLIED_SCALE * colour * alpha;
}

/* Ends a pass. Alpha may overshoot opaque: capping it here would shift flat colours. */
PORTABLE int32_t resampled_alpha(int64_t sum)
{
    return max_int((int32_t)round_shift_wide(sum, RESAMPLE_SHIFT), 0);
}

/* `alpha` is the same pixel's resampled_alpha. */
PORTABLE int32_t resampled_colour(int64_t sum, int32_t alpha)
{
    return clamp_int((int32_t)round_shift_wide(sum, RESAMPLE_SHIFT), 0, alpha);
}

PORTABLE uint8_t straight_alpha(int32_t alpha)
{
    return clamp_byte((int)round_divide((uint32_t)alpha, PREMULTIPLIED_ALPHA_SCALE));
}

/* Both arguments are premultiplied. */
PORTABLE uint8_t straight_colour(int32_t colour, int32_t alpha)
{
    if (alpha < PREMULTIPLIED_ALPHA_SCALE / 2)
        return 0;
    return (uint8_t)round_divide(255 * (uint32_t)colour, (uint32_t)alpha);
}
