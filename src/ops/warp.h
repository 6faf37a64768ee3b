/* The warp op samples its input bilinearly with these functions, in integers, on both back ends. */
#pragma once

#include "ops/alpha.h"

enum { WARP_SHIFT = 32, WARP_FRACTION_BITS = 8, WARP_WEIGHT_SHIFT = 2 * WARP_FRACTION_BITS };

/* Corner k of the four pixels read is (x + k % 2, y + k / 2). Any may lie outside the input. */
typedef struct {
    int x, y;
    uint32_t weights[4];
} WarpSite;

PORTABLE WarpSite warp_site(const WarpOp *op, int x, int y)
{
    const uint32_t one = 1 << WARP_FRACTION_BITS;
    int64_t u = op->u0 + x * op->du_dx + y * op->du_dy;
    int64_t v = op->v0 + x * op->dv_dx + y * op->dv_dy;
    uint32_t right = (uint32_t)u >> (WARP_SHIFT - WARP_FRACTION_BITS);
    uint32_t lower = (uint32_t)v >> (WARP_SHIFT - WARP_FRACTION_BITS);
    uint32_t left = one - right;
    uint32_t upper = one - lower;
    WarpSite site = {(int)(u >> WARP_SHIFT),
                     (int)(v >> WARP_SHIFT),
                     {left * upper, right * upper, left * lower, right * lower}};
    return site;
}

/* Channel c of corner k is corners[4 * k + c]. */
PORTABLE void warp_blend(const WarpSite *site, const uint8_t corners[16], int channels,
                         uint8_t *out)
{
    const uint32_t total = 1 << WARP_WEIGHT_SHIFT;
    int colours = colour_count(channels);
    uint32_t weights[4];
    uint32_t alpha_sum = 0;
    for (int k = 0; k < 4; k++) {
        weights[k] = site->weights[k] * (has_alpha(channels) ? corners[4 * k + colours] : 1);
        alpha_sum += weights[k];
    }
    uint32_t alpha = round_divide(alpha_sum, total);
    for (int c = 0; c < colours; c++) {
        uint32_t sum = 0;
        for (int k = 0; k < 4; k++)
            sum += weights[k] * corners[4 * k + c];
        out[c] = has_alpha(channels) ? averaged_colour(sum, alpha_sum, alpha)
                                     : (uint8_t)round_divide(sum, total);
    }
    if (has_alpha(channels))
        out[colours] = (uint8_t)alpha;
}
