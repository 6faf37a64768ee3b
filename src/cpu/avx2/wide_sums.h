/* Exact sums of bytes times weights of up to 23 bits, two taps to a step.
 *
 * The low 16 bits of the weights go through 32-bit multiply-adds. Their high parts are small, so
 * they go through the 16-bit ones, which do twice as many. Sums may wrap round on the way. */
#pragma once

#include "cpu/avx2/twins.h"

typedef struct {
    int32_t low;  /* two words */
    int32_t high; /* two bytes, twice */
} WeightPair;

/* Two high parts times 255 must fit 16 bits, so the weights' magnitudes may total this much. */
enum { MAX_PAIR_MAGNITUDE = 127 << 16 };

static inline WeightPair weight_pair(int32_t first, int32_t second)
{
    int32_t bytes = (uint8_t)high_part(first) | (uint8_t)high_part(second) << 8;
    return (WeightPair){word_pair(first, second), word_pair(bytes, bytes)};
}

/* Sixteen sums. */
typedef struct {
    __m256i low[2], high;
} WideSums;

AVX2_INLINE WideSums wide_sums_from(int32_t start)
{
    return (WideSums){{_mm256_set1_epi32(start), _mm256_set1_epi32(start)}, _mm256_setzero_si256()};
}

/* `pairs` has the two samples of each sum side by side. */
AVX2_INLINE void wide_sums_add(WideSums *sums, __m256i pairs, const WeightPair *weights)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m256i low = _mm256_set1_epi32(weights->low);
    const __m256i high = _mm256_set1_epi32(weights->high);
    __m256i first = _mm256_madd_epi16(_mm256_unpacklo_epi8(pairs, zero), low);
    __m256i second = _mm256_madd_epi16(_mm256_unpackhi_epi8(pairs, zero), low);
    sums->low[0] = _mm256_add_epi32(sums->low[0], first);
    sums->low[1] = _mm256_add_epi32(sums->low[1], second);
    sums->high = _mm256_add_epi16(sums->high, _mm256_maddubs_epi16(pairs, high));
    /* This has the additions done here. GCC would put them off, and run out of registers. */
    __asm__("" : "+x"(sums->low[0]), "+x"(sums->low[1]), "+x"(sums->high));
}

/* The sums, which must fit int32, shifted down by 16 or more, as words. */
AVX2_INLINE __m256i wide_sums_shift(const WideSums *sums, int shift)
{
    __m256i low = _mm256_packs_epi32(_mm256_srai_epi32(sums->low[0], 16),
                                     _mm256_srai_epi32(sums->low[1], 16));
    return _mm256_srai_epi16(_mm256_add_epi16(low, sums->high), shift - 16);
}

/* Weighs 32 columns of the `rows`, of which there are two for each of the `count` weights. */
AVX2_INLINE __m256i weigh_rows(const uint8_t *const *rows, int column, const WeightPair *weights,
                               int count, int32_t offset, int shift)
{
    WideSums left = wide_sums_from(offset + (1 << (shift - 1)));
    WideSums right = left;
    for (int k = 0; k < count; k++, rows += 2) {
        __m256i upper = load_vector(rows[0] + column);
        __m256i lower = load_vector(rows[1] + column);
        wide_sums_add(&left, _mm256_unpacklo_epi8(upper, lower), &weights[k]);
        wide_sums_add(&right, _mm256_unpackhi_epi8(upper, lower), &weights[k]);
    }
    return _mm256_packus_epi16(wide_sums_shift(&left, shift), wide_sums_shift(&right, shift));
}
