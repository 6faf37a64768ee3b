/* Small things that every part needs, in C and in CUDA alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IMGKILN_VERSION "1.1.0"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __cplusplus
#define BEGIN_C_API extern "C" {
#define END_C_API }
#else
#define BEGIN_C_API
#define END_C_API
#endif

/* Arithmetic that the CPU and the GPU compile from the same lines. */
#ifdef __CUDACC__
#define PORTABLE static __host__ __device__ __forceinline__
#else
#define PORTABLE static inline
#endif

/* For a function whose callers each get a copy made for their constants. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* Borrowed bytes. */
typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

PORTABLE int min_int(int a, int b)
{
    return a < b ? a : b;
}

PORTABLE int max_int(int a, int b)
{
    return a > b ? a : b;
}

PORTABLE int clamp_int(int value, int low, int high)
{
    return min_int(max_int(value, low), high);
}

PORTABLE uint8_t clamp_byte(int value)
{
    return (uint8_t)clamp_int(value, 0, 255);
}

PORTABLE int ceil_div(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

PORTABLE size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

PORTABLE size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

PORTABLE size_t round_up(size_t value, size_t step)
{
    return (value + step - 1) / step * step;
}

/* Sizes saturate at SIZE_MAX, which no allocation or budget accepts. */
static inline size_t size_add(size_t a, size_t b)
{
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t size_mul(size_t a, size_t b)
{
    return b && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}
