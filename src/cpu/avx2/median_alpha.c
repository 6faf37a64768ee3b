/* Medians that are weighed by alpha, 16 samples at a time, by bisection. */
#include "cpu/avx2/median_alpha.h"

#ifdef __x86_64__
#include "cpu/avx2/twins.h"

enum {
    VECTOR_WORDS = VECTOR_BYTES / 2,
    MAX_SIZE = 11, /* beyond it, plain C's sliding histogram is as fast */
    MAX_PAIRS = (MAX_SIZE * MAX_SIZE + 1) / 2,
};

/* Two of a square's samples side by side in each word, less 128, and their weights likewise. */
typedef struct {
    __m256i samples, weights;
} WeighedPair;

/* Replaces each sample in a vector of words by its pixel's alpha. */
AVX2_INLINE __m256i spread_alpha_words(int channels, __m256i words)
{
    if (channels == 2)
        return SHUFFLE_HALVES(words, 2, 3, 2, 3, 6, 7, 6, 7, 10, 11, 10, 11, 14, 15, 14, 15);
    return SHUFFLE_HALVES(words, 6, 7, 6, 7, 6, 7, 6, 7, 14, 15, 14, 15, 14, 15, 14, 15);
}

/* A colour weighs as much as its alpha, and an alpha weighs 1. */
AVX2_INLINE WeighedPair load_pair(int channels, const uint8_t *first, const uint8_t *second)
{
    const __m256i ones = _mm256_set1_epi8(1);
    __m256i low = _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)first));
    __m256i high = _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)second));
    __m256i samples = _mm256_or_si256(low, _mm256_slli_epi16(high, 8));
    __m256i alphas = spread_alpha_words(channels, samples);
    return (WeighedPair){.samples = _mm256_xor_si256(samples, _mm256_set1_epi8(INT8_MIN)),
                         .weights = channels == 2 ? _mm256_blend_epi16(alphas, ones, 0xAA)
                                                  : _mm256_blend_epi16(alphas, ones, 0x88)};
}

/* The medians, as words. A square's whole weight fits a word too. */
AVX2_INLINE __m256i bisect_weighed(const WeighedPair *pairs, int count)
{
    __m256i total = _mm256_setzero_si256();
    for (int k = 0; k < count; k++)
        total =
            _mm256_add_epi16(total, _mm256_maddubs_epi16(pairs[k].weights, _mm256_set1_epi8(1)));
    const __m256i half = _mm256_srli_epi16(total, 1);

    __m256i median = _mm256_set1_epi8(INT8_MIN); /* in both bytes of a word */
    for (int bit = 0x80; bit; bit >>= 1) {
        const __m256i trial = _mm256_add_epi8(median, _mm256_set1_epi8((char)bit));
        __m256i below = _mm256_setzero_si256();
        for (int k = 0; k < count; k++) {
            __m256i is_below =
                _mm256_cmpgt_epi8(trial, pairs[k].samples); /* a comparison that holds gives -1 */
            below = _mm256_sub_epi16(below, _mm256_maddubs_epi16(pairs[k].weights, is_below));
        }
        __m256i holds = _mm256_cmpeq_epi16(_mm256_min_epu16(below, half), below);
        median = _mm256_blendv_epi8(median, trial, holds);
    }
    return _mm256_srli_epi16(_mm256_xor_si256(median, _mm256_set1_epi8(INT8_MIN)), 8);
}

AVX2_INLINE void filter_weighed(int channels, const Tile *restrict tile, uint8_t *restrict out)
{
    const int area = tile->width * tile->height;
    const int count = ceil_div(area, 2);
    const uint8_t *square[MAX_PAIRS][2];
    for (int k = 0; k < count; k++) {
        int first = 2 * k, second = min_int(first + 1, area - 1);
        square[k][0] = tile_samples(tile, first % tile->width, first / tile->width);
        square[k][1] = tile_samples(tile, second % tile->width, second / tile->width);
    }

    for (int i = 0; i < tile->count; i += VECTOR_WORDS) {
        WeighedPair pairs[MAX_PAIRS];
        for (int k = 0; k < count; k++) {
            pairs[k] = load_pair(channels, square[k][0] + i, square[k][1] + i);
            if (k ==
                count - 1) /* the area is odd, so the last sample is paired with a weight of 0 */
                pairs[k].weights = _mm256_and_si256(pairs[k].weights, _mm256_set1_epi16(0xFF));
        }
        __m256i medians = bisect_weighed(pairs, count);
        __m256i hidden =
            _mm256_cmpeq_epi16(spread_alpha_words(channels, medians), _mm256_setzero_si256());
        medians = _mm256_andnot_si256(hidden, medians);
        _mm_storeu_si128((void *)(out + i), _mm_packus_epi16(_mm256_castsi256_si128(medians),
                                                             _mm256_extracti128_si256(medians, 1)));
    }
}

AVX2 void filter_with_alpha(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    if (pass->in.channels == 2)
        filter_weighed(2, tile, out);
    else
        filter_weighed(4, tile, out);
}

TileFilter *median_filter_with_alpha(int size)
{
    return size <= MAX_SIZE ? filter_with_alpha : filter_median_tile;
}
#endif
