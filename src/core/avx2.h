/* Small vector functions for x86-64. Only functions marked AVX2 use its instructions, so no file
 * needs flags of its own and the program runs on any x86-64. */
#pragma once

#include <immintrin.h>

#include "core/base.h"

#define AVX2_PUBLIC __attribute__((target("avx2")))
#define AVX2 static AVX2_PUBLIC
#define AVX2_INLINE ALWAYS_INLINE AVX2_PUBLIC

enum { VECTOR_BYTES = 32, VECTOR_PIXELS = 8 };

/* Walks a row of at least `step` in whole steps: the last overlaps the one before. */
static inline int next_step(int position, int step, int length)
{
    return position + step == length ? length : min_int(position + step, length - step);
}

AVX2_INLINE __m256i load_vector(const void *from)
{
    return _mm256_loadu_si256(from);
}

AVX2_INLINE void store_vector(void *to, __m256i vector)
{
    _mm256_storeu_si256(to, vector);
}

AVX2_INLINE __m256i load_halves(const void *low, const void *high)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)),
                                   _mm_loadu_si128(high), 1);
}

AVX2_INLINE void store_halves(void *low, void *high, __m256i vector)
{
    _mm_storeu_si128(low, _mm256_castsi256_si128(vector));
    _mm_storeu_si128(high, _mm256_extracti128_si256(vector, 1));
}

/* Shuffles the bytes of each half alike. An index of -1 gives 0. */
#define SHUFFLE_HALVES(vector, ...)                                                                \
    _mm256_shuffle_epi8(vector, _mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__))

/* Two 16-bit factors for _mm256_madd_epi16. */
static inline int32_t word_pair(int32_t first, int32_t second)
{
    return (int32_t)((uint16_t)first | (uint32_t)second << 16);
}
