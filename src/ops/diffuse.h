/* The arithmetic of one step of the heat equation, for both back ends. Samples never leave the
 * range that they start in. */
#pragma once

#include "ops/op.h"
#include "ops/rounding.h"

enum { DIFFUSE_RATE_SHIFT = 32, CONDUCTANCE_SHIFT = 15 };

PORTABLE int32_t diffuse_load(int sample)
{
    return sample << DIFFUSE_SHIFT;
}

/* Where alpha is 0, write 0 instead. */
PORTABLE uint8_t diffuse_store(int32_t sample)
{
    return (uint8_t)round_shift(sample, DIFFUSE_SHIFT);
}

/* `inflow` is up + down + left + right - 4 * centre. A held sample skips this. */
PORTABLE int32_t diffuse_step(int32_t centre, int32_t inflow, int32_t rate)
{
    return centre + (int32_t)round_shift_wide((int64_t)rate * inflow, DIFFUSE_RATE_SHIFT);
}

/* The stand-in rule's w, scaled by 2^CONDUCTANCE_SHIFT. It is the same at every step. */
PORTABLE uint16_t diffuse_conductance(int centre_alpha, int neighbour_alpha)
{
    if (neighbour_alpha >= centre_alpha)
        return 1 << CONDUCTANCE_SHIFT;
    return (uint16_t)round_divide((uint32_t)neighbour_alpha << CONDUCTANCE_SHIFT,
                                  (uint32_t)centre_alpha);
}

/* The inflow of a picture with alpha, from the four neighbours in any order. */
PORTABLE int32_t diffuse_weighed_inflow(int32_t centre, const int32_t neighbours[4],
                                        const uint16_t conductances[4])
{
    int64_t sum = 0;
    for (int side = 0; side < 4; side++)
        sum += (int64_t)conductances[side] * (neighbours[side] - centre);
    return (int32_t)round_shift_wide(sum, CONDUCTANCE_SHIFT);
}
