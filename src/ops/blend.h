/* The arithmetic that lays one pixel over another. Flattening and compositing use it on both back
 * ends. */
#pragma once

#include "core/image.h"
#include "ops/rounding.h"

/* A colour with `alpha` over an opaque one. This is all of flattening. */
PORTABLE uint8_t blend_over_opaque(uint32_t top, uint32_t alpha, uint32_t below)
{
    return (uint8_t)round_divide(top * alpha + below * (255 - alpha), 255);
}

/* `top` has the colours of `below`, then alpha. `out` has the channels of `below`, and may be it.
 * Under a transparent `top` nothing changes, not even hidden colour. */
PORTABLE void composite_pixel(const uint8_t *top, const uint8_t *below, int channels, uint8_t *out)
{
    int colours = colour_count(channels);
    uint32_t alpha = top[colours];
    if (!has_alpha(channels) || alpha == 0) {
        for (int c = 0; c < colours; c++)
            out[c] = blend_over_opaque(top[c], alpha, below[c]);
        if (has_alpha(channels))
            out[colours] = below[colours];
        return;
    }
    uint32_t top_share = 255 * alpha;
    uint32_t below_share = below[colours] * (255 - alpha);
    uint32_t total = top_share + below_share;
    for (int c = 0; c < colours; c++)
        out[c] = (uint8_t)round_divide(top[c] * top_share + below[c] * below_share, total);
    out[colours] = (uint8_t)round_divide(total, 255);
}
