/* The AVX2 twins of the kernels. */
#pragma once

#include "codec/jpeg/encoder/kernels.h"
#include "core/avx2.h"

#define UNROLLED _Pragma("GCC unroll 8")

void avx2_to_ycc(const uint8_t *rgb, int width, YccRows out);
void avx2_to_ycc_420(const uint8_t *upper, const uint8_t *lower, int width, YccRows out,
                     size_t stride);
void avx2_fdct(const uint8_t *samples, size_t stride, const Divisors *divisors,
               const BlockRow *row);
/* To be called once, before any symbols are listed. */
void avx2_prepare_symbols(void);
void avx2_list_symbols(const QuantisedBlock *blocks, int count, SymbolList *list);
void avx2_find_masks(const BlockRow *row, BlockMasks *masks);

/* The same 16 bytes in both halves. */
AVX2_INLINE __m256i load_twice(const void *from)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
}

/* The sum of each pair of words, weighted. */
AVX2_INLINE __m256i weigh_pairs(__m256i pairs, int first, int second)
{
    return _mm256_madd_epi16(pairs, _mm256_set1_epi32(word_pair(first, second)));
}

/* The top bit of each byte. */
AVX2_INLINE uint64_t top_bits(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}
