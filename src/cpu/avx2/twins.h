/* This declares the AVX2 twins, and the functions on pixels that they share. */
#pragma once

#include "core/avx2.h"
#include "cpu/ops/averager.h"
#include "cpu/ops/ops.h"

/* Each leaves the pass as it is where the twin does not suit it, as for very narrow rows. */
void substitute_table(Pass *pass);
void substitute_matrix(Pass *pass);
void substitute_colour(Pass *pass);
void substitute_separable(Pass *pass);
void substitute_stencil(Pass *pass);
void substitute_median(Pass *pass);
void substitute_resample(Pass *pass);
void substitute_resample_with_alpha(Pass *pass);
void substitute_reorient(Pass *pass);
void substitute_warp(Pass *pass);

extern const Averager avx2_averager;

/* A wide weight is 65536 * high_part + its low 16 bits, taken as signed. */
static inline int32_t high_part(int32_t weight)
{
    return (int32_t)(((int64_t)weight + 0x8000) >> 16);
}

/* Eight pixels, each in the low bytes of 32 bits. */
AVX2_INLINE __m256i load_pixels(int channels, const uint8_t *from)
{
    if (channels == 1)
        return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
    if (channels == 2)
        return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
    if (channels == 4)
        return load_vector(from);
    const __m256i spread =
        _mm256_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1, //
                         4, 5, 6, -1, 7, 8, 9, -1, 10, 11, 12, -1, 13, 14, 15, -1);
    return _mm256_shuffle_epi8(load_halves(from, from + 8), spread);
}

AVX2_INLINE void store_pixels(int channels, uint8_t *to, __m256i pixels)
{
    if (channels == 1) {
        pixels = SHUFFLE_HALVES(pixels, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
        pixels = _mm256_permutevar8x32_epi32(pixels, _mm256_setr_epi32(0, 4, 0, 0, 0, 0, 0, 0));
        _mm_storel_epi64((void *)to, _mm256_castsi256_si128(pixels));
    } else if (channels == 2) {
        pixels = SHUFFLE_HALVES(pixels, 0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0);
        pixels = _mm256_permutevar8x32_epi32(pixels, _mm256_setr_epi32(0, 1, 4, 5, 0, 0, 0, 0));
        _mm_storeu_si128((void *)to, _mm256_castsi256_si128(pixels));
    } else if (channels == 3) {
        pixels = SHUFFLE_HALVES(pixels, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
        pixels = _mm256_permutevar8x32_epi32(pixels, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
        _mm_storeu_si128((void *)to, _mm256_castsi256_si128(pixels));
        _mm_storel_epi64((void *)(to + 16), _mm256_extracti128_si256(pixels, 1));
    } else {
        store_vector(to, pixels);
    }
}
