/* The AVX2 code weighs colour by alpha with these functions. A vector holds eight samples of 32
 * bits: two pixels of RGBA, four of gray and alpha, or any samples without alpha. */
#pragma once

#include "cpu/avx2/twins.h"

enum { VECTOR_SAMPLES = 8 };

/* Replaces each sample by its pixel's alpha. */
AVX2_INLINE __m256i spread_alpha(int channels, __m256i samples)
{
    return channels == 2 ? _mm256_shuffle_epi32(samples, 0xF5)
                         : _mm256_shuffle_epi32(samples, 0xFF);
}

/* The colours of one vector, with the alphas of another. */
AVX2_INLINE __m256i with_alpha(int channels, __m256i colours, __m256i alphas)
{
    return channels == 2 ? _mm256_blend_epi32(colours, alphas, 0xAA)
                         : _mm256_blend_epi32(colours, alphas, 0x88);
}

/* Colours times their alpha, and alphas times `alpha_factor`, which is a byte. */
AVX2_INLINE __m256i load_premultiplied(int channels, const uint8_t *from, int alpha_factor)
{
    __m256i samples = load_pixels(1, from);
    __m256i factors = with_alpha(channels, samples, _mm256_set1_epi32(alpha_factor));
    return _mm256_mullo_epi16(factors, spread_alpha(channels, samples));
}

/* round_divide, for quotients below 1024. The estimate is the quotient or one more, and the
 * remainder tells which. */
AVX2_INLINE __m256i divide_rounding(__m256i sums, __m256i divisors)
{
    __m256i dividends = _mm256_add_epi32(sums, _mm256_srli_epi32(divisors, 1));
    /* Only signed numbers convert, so they are halved, with the lost bit taken as set. */
    __m256 halves =
        _mm256_add_ps(_mm256_cvtepi32_ps(_mm256_srli_epi32(dividends, 1)), _mm256_set1_ps(0.5F));
    __m256 ratios = _mm256_div_ps(_mm256_add_ps(halves, halves), _mm256_cvtepi32_ps(divisors));
    __m256i estimates = _mm256_cvtps_epi32(ratios);
    __m256i remainders = _mm256_sub_epi32(dividends, _mm256_mullo_epi32(estimates, divisors));
    return _mm256_add_epi32(estimates, _mm256_srai_epi32(remainders, 31));
}

/* Divides the colour sums by their alpha sums, and those by `alpha_divisor`. */
AVX2_INLINE __m256i unpremultiply(int channels, __m256i sums, __m256i alpha_divisor)
{
    __m256i divisors = with_alpha(channels, spread_alpha(channels, sums), alpha_divisor);
    __m256i pixels = divide_rounding(sums, divisors);
    __m256i hidden = _mm256_cmpeq_epi32(spread_alpha(channels, pixels), _mm256_setzero_si256());
    return _mm256_andnot_si256(hidden, pixels);
}
