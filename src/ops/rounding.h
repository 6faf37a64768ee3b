/* Every op rounds with these functions, so that all back ends round alike. */
#pragma once

#include "core/base.h"

/* R(value, shift): the nearest whole number, with halves going up. */
PORTABLE int32_t round_shift(int32_t value, int shift)
{
    return (value + (1 << (shift - 1))) >> shift;
}

PORTABLE int64_t round_shift_wide(int64_t value, int shift)
{
    return (value + ((int64_t)1 << (shift - 1))) >> shift;
}

PORTABLE uint32_t round_divide(uint32_t value, uint32_t divisor)
{
    return (value + divisor / 2) / divisor;
}

PORTABLE uint8_t clamp_byte_wide(int64_t value)
{
    int64_t floored = value < 0 ? 0 : value;
    return (uint8_t)(floored > 255 ? 255 : floored);
}
