/* The channel matrix, eight pixels at a time, with each weight in two 16-bit parts. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/twins.h"

/* One output channel's factors, for the input's even channels and for its odd ones. */
typedef struct {
    __m256i low[2], high[2], offset;
} Mix;

AVX2_INLINE Mix split_mix(const MatrixOp *op, int channel)
{
    const int32_t *weights = op->weights[channel];
    Mix mix = {.offset = _mm256_set1_epi32(op->offsets[channel] + (1 << (MATRIX_SHIFT - 1)))};
    for (int k = 0; k < 2; k++) {
        mix.low[k] = _mm256_set1_epi32(word_pair(weights[k], weights[k + 2]));
        mix.high[k] =
            _mm256_set1_epi32(word_pair(high_part(weights[k]), high_part(weights[k + 2])));
    }
    return mix;
}

AVX2_INLINE __m256i mix_channel(const Mix *mix, __m256i even, __m256i odd)
{
    _Static_assert(MATRIX_SHIFT == 16, "the high parts count whole levels");
    __m256i low =
        _mm256_add_epi32(_mm256_madd_epi16(even, mix->low[0]), _mm256_madd_epi16(odd, mix->low[1]));
    __m256i high = _mm256_add_epi32(_mm256_madd_epi16(even, mix->high[0]),
                                    _mm256_madd_epi16(odd, mix->high[1]));
    low = _mm256_srai_epi32(_mm256_add_epi32(low, mix->offset), MATRIX_SHIFT);
    return _mm256_add_epi32(low, high);
}

AVX2_INLINE __m256i mix_pixels(int out_channels, const Mix *mixes, __m256i pixels)
{
    const __m256i even = _mm256_and_si256(pixels, _mm256_set1_epi16(0xFF));
    const __m256i odd = _mm256_srli_epi16(pixels, 8);
    __m256i mixed[4] = {0};
    for (int c = 0; c < out_channels; c++)
        mixed[c] = mix_channel(&mixes[c], even, odd);
    __m256i planes = _mm256_packus_epi16(_mm256_packs_epi32(mixed[0], mixed[1]),
                                         _mm256_packs_epi32(mixed[2], mixed[3]));
    return SHUFFLE_HALVES(planes, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
}

AVX2_INLINE void mix_band(int out_channels, int in_channels, const Pass *pass, const Band *band)
{
    const int width = pass->in.width;
    Mix mixes[4];
    for (int c = 0; c < out_channels; c++)
        mixes[c] = split_mix(&pass->op->matrix, c);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, y);
        uint8_t *out = band_row(band, y);
        for (int x = 0; x < width; x = next_step(x, VECTOR_PIXELS, width)) {
            __m256i pixels = load_pixels(in_channels, in + pixel_offset(x, in_channels));
            store_pixels(out_channels, out + pixel_offset(x, out_channels),
                         mix_pixels(out_channels, mixes, pixels));
        }
    }
}

AVX2_INLINE void mix_from(int in_channels, const Pass *pass, const Band *band)
{
    WITH_CHANNELS(pass->out.channels, mix_band, in_channels, pass, band);
}

AVX2 void run_matrix(const Pass *pass, const Band *band)
{
    WITH_CHANNELS(pass->in.channels, mix_from, pass, band);
}

void substitute_matrix(Pass *pass)
{
    if (pass->in.width < VECTOR_PIXELS)
        return;
    pass->run = run_matrix;
    pass->cost = 0.2;
}

#endif
