/* The ray tracer computes with these fixed-point numbers and vectors, since floating point would
 * differ between processors. */
#pragma once

#include <math.h>

#include "core/base.h"

enum { FIXED_SHIFT = 20, FIXED_ONE = 1 << FIXED_SHIFT };

/* A constant in fixed point. The compiler does the multiplying. */
#define FIXED(value) ((int32_t)((value)*FIXED_ONE))

typedef struct {
    int32_t x, y, z;
} Vector;

PORTABLE int32_t fixed_mul(int32_t a, int32_t b)
{
    return (int32_t)((int64_t)a * b >> FIXED_SHIFT);
}

/* a / b for a positive b, limited to -limit..limit. */
PORTABLE int32_t fixed_div(int32_t a, int32_t b, int32_t limit)
{
    int64_t quotient = (int64_t)a * FIXED_ONE / max_int(b, 1);
    if (quotient > limit)
        return limit;
    return quotient < -limit ? -limit : (int32_t)quotient;
}

/* The root of a product of two fixed-point numbers. Below 2^52, IEEE 754 makes it exact. */
PORTABLE int32_t fixed_root(int64_t square)
{
    return (int32_t)sqrt((double)square);
}

PORTABLE Vector vector_of(int32_t x, int32_t y, int32_t z)
{
    Vector vector = {x, y, z};
    return vector;
}

PORTABLE Vector vector_gray(int32_t level)
{
    return vector_of(level, level, level);
}

PORTABLE Vector vector_add(Vector a, Vector b)
{
    return vector_of(a.x + b.x, a.y + b.y, a.z + b.z);
}

PORTABLE Vector vector_sub(Vector a, Vector b)
{
    return vector_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

PORTABLE Vector vector_mul(Vector a, Vector b)
{
    return vector_of(fixed_mul(a.x, b.x), fixed_mul(a.y, b.y), fixed_mul(a.z, b.z));
}

PORTABLE Vector vector_scale(Vector a, int32_t factor)
{
    return vector_mul(a, vector_gray(factor));
}

PORTABLE Vector vector_mix(Vector a, Vector b, int32_t share_of_b)
{
    return vector_add(a, vector_scale(vector_sub(b, a), share_of_b));
}

/* Scaled by FIXED_ONE twice. */
PORTABLE int64_t vector_wide_dot(Vector a, Vector b)
{
    return (int64_t)a.x * b.x + (int64_t)a.y * b.y + (int64_t)a.z * b.z;
}

PORTABLE int32_t vector_dot(Vector a, Vector b)
{
    return (int32_t)(vector_wide_dot(a, b) >> FIXED_SHIFT);
}

PORTABLE Vector vector_unit(Vector a)
{
    int32_t length = fixed_root(vector_wide_dot(a, a));
    return vector_scale(a, fixed_div(FIXED_ONE, length, 64 * FIXED_ONE));
}
