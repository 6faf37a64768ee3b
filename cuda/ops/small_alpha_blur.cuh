/* The separable filter takes this faster path when it has few taps, alpha, and no sharpening. */
#pragma once

#include "work.cuh"

constexpr int MAX_SMALL_ALPHA_RADIUS = 3;

/* The taps count from the centre. Along each axis they sum to 2^TAP_SHIFT. */
struct SmallAlphaBlur {
    int radius; /* taps beyond it are 0 */
    Border border;
    uint32_t across[MAX_SMALL_ALPHA_RADIUS + 1], down[MAX_SMALL_ALPHA_RADIUS + 1];
};

bool record_small_alpha_blur(Recorder *recorder, const OpWork *works, int count,
                             const SmallAlphaBlur &blur);
