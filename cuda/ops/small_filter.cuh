/* The separable and box filters take this faster path when they have few taps and no alpha. */
#pragma once

#include "work.cuh"

constexpr int MAX_SMALL_RADIUS = 4;
constexpr int SMALL_FILTER_SHIFT = 24;

/* filtered = R(sum of across[|dx|] * down[|dy|] * sample, SMALL_FILTER_SHIFT), in uint32. */
struct SmallFilter {
    int radius; /* taps beyond it are 0 */
    Border border;
    int32_t sharpen; /* as in SeparableOp */
    uint8_t across[MAX_SMALL_RADIUS + 1];
    uint32_t down[MAX_SMALL_RADIUS + 1];
};

bool record_small_filter(Recorder *recorder, const OpWork *works, int count,
                         const SmallFilter &filter);
