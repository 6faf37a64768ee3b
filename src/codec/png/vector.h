/* Sixteen bytes at once, in the vector types of GCC and Clang. Where the compilers would not find
 * an SSE2 instruction by themselves it is named; every x86-64 processor has those. */
#pragma once

#include <string.h>

#include "core/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#define SSE2_OR(instruction, a, b, portable) ((Vector)instruction((__m128i)(a), (__m128i)(b)))
#else
#define SSE2_OR(instruction, a, b, portable) (portable)
#endif

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Vector){__VA_ARGS__})
#endif

#define UNROLLED _Pragma("GCC unroll 16")

enum { LANES = 16 };

typedef uint8_t Vector __attribute__((vector_size(LANES)));

static inline Vector vector_load(const uint8_t *from)
{
    Vector vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

static inline void vector_store(uint8_t *to, Vector vector)
{
    memcpy(to, &vector, sizeof vector);
}

static inline Vector vector_min(Vector a, Vector b)
{
    return SSE2_OR(_mm_min_epu8, a, b, b ^ ((a ^ b) & (Vector)(a < b)));
}

static inline Vector vector_max(Vector a, Vector b)
{
    return SSE2_OR(_mm_max_epu8, a, b, a ^ ((a ^ b) & (Vector)(a < b)));
}

/* a - b, or 0 if that is negative. */
static inline Vector vector_excess(Vector a, Vector b)
{
    return SSE2_OR(_mm_subs_epu8, a, b, (a - b) & (Vector)(a > b));
}

/* Rounded down. */
static inline Vector vector_mean(Vector a, Vector b)
{
    return SSE2_OR(_mm_avg_epu8, a, b, (a | b) - ((a ^ b) >> 1)) - ((a ^ b) & 1);
}

/* A bit for each lane in which the two are equal, lane 0's lowest. */
static inline unsigned vector_equal_bits(Vector a, Vector b)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)(a == b));
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(a[lane] == b[lane]) << lane;
    return bits;
#endif
}

/* Moves each byte up a lane, and puts `first` in lane 0. */
static inline Vector vector_shift_in(Vector vector, uint8_t first)
{
#ifdef __SSE2__
    return (Vector)_mm_slli_si128((__m128i)vector, 1) | (Vector)_mm_cvtsi32_si128(first);
#else
    Vector entering = {first};
    return SHUFFLE(vector, entering, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14);
#endif
}

/* Interleaving the upper half of the rows with the lower, four times over, transposes them. */
ALWAYS_INLINE void vector_transpose(Vector tile[LANES])
{
    UNROLLED
    for (int round = 0; round < 4; round++) {
        Vector mixed[LANES];
        UNROLLED
        for (size_t i = 0; i < LANES / 2; i++) {
            Vector a = tile[i], b = tile[i + LANES / 2];
            mixed[2 * i] = SHUFFLE(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            mixed[2 * i + 1] =
                SHUFFLE(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            tile[i] = mixed[i];
    }
}
