/* RGB to YCbCr. Luma's weights add up to one and chroma's to nothing, so apart from green itself
 * each sum needs only two values: green less red, and green less blue. That is one multiplication
 * of pairs, and the weight of 32768 fits it since it is negated. */
#include "codec/jpeg/encoder/kernels.h"

#ifdef __x86_64__
#include "codec/jpeg/encoder/avx2.h"

/* Eight pixels, in 32 bits each. Samples are in the upper halves. */
typedef struct {
    __m256i luma, cb, cr;
} WideYcc;

/* The upper half is loaded from 8 bytes on, so that no byte past the pixels is read. */
#define EACH_PIXEL(pick) pick(0), pick(3), pick(6), pick(9), pick(4), pick(7), pick(10), pick(13)
#define GREEN_RED_GREEN_BLUE(at) (at) + 1, (at), (at) + 1, (at) + 2
#define GREEN_AS_SAMPLE(at) -1, -1, (at) + 1, -1

AVX2_INLINE __m256i weigh(__m256i differences, int red, int blue, int bias)
{
    return _mm256_add_epi32(weigh_pairs(differences, -red, -blue), _mm256_set1_epi32(bias));
}

AVX2_INLINE WideYcc convert_eight(const uint8_t *rgb)
{
    __m256i bytes = load_halves(rgb, rgb + 8);
    __m256i pairs = _mm256_shuffle_epi8(bytes, _mm256_setr_epi8(EACH_PIXEL(GREEN_RED_GREEN_BLUE)));
    __m256i green = _mm256_shuffle_epi8(bytes, _mm256_setr_epi8(EACH_PIXEL(GREEN_AS_SAMPLE)));
    __m256i differences = _mm256_maddubs_epi16(pairs, _mm256_set1_epi16(-255)); /* 1 and -1 */
    return (WideYcc){_mm256_add_epi32(green, weigh(differences, LUMA_RED, LUMA_BLUE, LUMA_BIAS)),
                     weigh(differences, CB_RED, CB_BLUE, CHROMA_BIAS),
                     weigh(differences, CR_RED, CR_BLUE, CHROMA_BIAS)};
}

/* The upper halves as words: four of `left` and four of `right` in each half. */
AVX2_INLINE __m256i narrow(__m256i left, __m256i right)
{
    return _mm256_packs_epi32(_mm256_srli_epi32(left, TO_YCC_SHIFT),
                              _mm256_srli_epi32(right, TO_YCC_SHIFT));
}

/* Two results of `narrow` as bytes in order, one in each half. */
AVX2_INLINE __m256i order_bytes(__m256i first, __m256i second)
{
    return _mm256_permutevar8x32_epi32(_mm256_packus_epi16(first, second),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* A picture that was held whole is not in cache, and waiting for it would take longer than all the
 * encoding. Its next rows most likely follow these. */
AVX2_INLINE void fetch_below(const uint8_t *rgb, int width, int rows)
{
    _mm_prefetch((const char *)rgb + (size_t)width * 3 * (size_t)rows, _MM_HINT_T0);
}

AVX2_PUBLIC void avx2_to_ycc(const uint8_t *rgb, int width, YccRows out)
{
    for (size_t x = 0; x < (size_t)width; x += STEP_PIXELS) {
        fetch_below(rgb + x * 3, width, 1);
        WideYcc left = convert_eight(rgb + x * 3), right = convert_eight(rgb + x * 3 + 24);
        __m256i luma = narrow(left.luma, right.luma);
        _mm_storeu_si128((void *)(out.luma + x), _mm256_castsi256_si128(order_bytes(luma, luma)));
        store_halves(out.cb + x, out.cr + x,
                     order_bytes(narrow(left.cb, right.cb), narrow(left.cr, right.cr)));
    }
}

/* Adding words keeps the fractions from carrying into the samples. */
AVX2_INLINE __m256i sum_columns(__m256i upper_left, __m256i upper_right, __m256i lower_left,
                                __m256i lower_right)
{
    return narrow(_mm256_add_epi16(upper_left, lower_left),
                  _mm256_add_epi16(upper_right, lower_right));
}

/* Eight means of Cb and then eight of Cr, from the sums of their columns. */
AVX2_INLINE __m128i average_squares(__m256i cb, __m256i cr)
{
    __m256i bias = _mm256_set1_epi32(word_pair(square_bias(0), square_bias(1)));
    __m256i means = _mm256_srli_epi16(_mm256_add_epi16(_mm256_hadd_epi16(cb, cr), bias), 2);
    __m256i bytes = _mm256_packus_epi16(means, means);
    return _mm_unpacklo_epi16(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1));
}

AVX2_PUBLIC void avx2_to_ycc_420(const uint8_t *upper, const uint8_t *lower, int width, YccRows out,
                                 size_t stride)
{
    for (size_t x = 0; x < (size_t)width; x += STEP_PIXELS) {
        fetch_below(upper + x * 3, width, 2);
        fetch_below(lower + x * 3, width, 2);
        WideYcc a = convert_eight(upper + x * 3), b = convert_eight(upper + x * 3 + 24);
        WideYcc c = convert_eight(lower + x * 3), d = convert_eight(lower + x * 3 + 24);
        store_halves(out.luma + x, out.luma + stride + x,
                     order_bytes(narrow(a.luma, b.luma), narrow(c.luma, d.luma)));
        __m128i chroma = average_squares(sum_columns(a.cb, b.cb, c.cb, d.cb),
                                         sum_columns(a.cr, b.cr, c.cr, d.cr));
        _mm_storeu_si64(out.cb + x / 2, chroma);
        _mm_storeu_si64(out.cr + x / 2, _mm_unpackhi_epi64(chroma, chroma));
    }
}
#endif
