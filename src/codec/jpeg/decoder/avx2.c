/* The AVX2 twins of the decoder's kernels, other than its transforms. */
#include "codec/jpeg/decoder/avx2.h"

#ifdef __x86_64__

#include "core/avx2.h"

enum { WORDS = VECTOR_BYTES / 2 };

/* Each coefficient picks the byte of the set that has its bit, and tests that. */
AVX2 void correct(BlockRow blocks, const CoefficientSet *sets, int bit)
{
    Block bytes, bits;
#pragma GCC unroll 64
    for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++) {
        bytes.at[block_place_of_zigzag(zigzag)] = (int16_t)(coefficient_bit(zigzag) / 8);
        bits.at[block_place_of_zigzag(zigzag)] = (int16_t)(1 << coefficient_bit(zigzag) % 8);
    }
    const __m256i growth = _mm256_set1_epi16((int16_t)(1 << bit));
    for (int i = 0; i < blocks.count; i++, sets += blocks.step, blocks.first += blocks.step) {
        __m256i set = _mm256_set1_epi64x((int64_t)*sets);
#pragma GCC unroll 4
        for (int at = 0; at < BLOCK_SIZE; at += WORDS) {
            __m256i values = load_vector(&blocks.first->at[at]);
            __m256i own_bit = _mm256_and_si256(_mm256_shuffle_epi8(set, load_vector(&bytes.at[at])),
                                               load_vector(&bits.at[at]));
            __m256i change = _mm256_sign_epi16(_mm256_sign_epi16(growth, own_bit), values);
            store_vector(&blocks.first->at[at], _mm256_add_epi16(values, change));
        }
    }
}

/* One sample from each pair of neighbours, of which the first is the nearer or the second. */
AVX2_INLINE __m256i blend(const uint8_t *near, const uint8_t *far, bool first_is_nearer, int bias)
{
    int weights = first_is_nearer ? 0x0103 : 0x0301;
    __m256i of_near =
        _mm256_maddubs_epi16(load_vector(near), _mm256_set1_epi16((int16_t)(3 * weights)));
    __m256i of_far = _mm256_maddubs_epi16(load_vector(far), _mm256_set1_epi16((int16_t)weights));
    __m256i sum =
        _mm256_add_epi16(_mm256_add_epi16(of_near, of_far), _mm256_set1_epi16((int16_t)bias));
    return _mm256_srli_epi16(sum, 4);
}

/* Both results of every other sample. */
AVX2_INLINE __m256i upsample_alternate(const uint8_t *near, const uint8_t *far, int even_bias,
                                       int odd_bias)
{
    return _mm256_or_si256(blend(near - 1, far - 1, false, even_bias),
                           _mm256_slli_epi16(blend(near, far, true, odd_bias), 8));
}

AVX2 void upsample(const uint8_t *near, const uint8_t *far, int count, Upsampling upsampling,
                   uint8_t *to)
{
    int even_bias = upsampling_bias(upsampling, false),
        odd_bias = upsampling_bias(upsampling, true);
    for (int x = 0; x < count; x += VECTOR_BYTES, to += 2 * (size_t)VECTOR_BYTES) {
        __m256i first = upsample_alternate(near + x, far + x, even_bias, odd_bias);
        __m256i second = upsample_alternate(near + x + 1, far + x + 1, even_bias, odd_bias);
        __m256i low = _mm256_unpacklo_epi16(first, second);
        __m256i high = _mm256_unpackhi_epi16(first, second);
        store_vector(to, _mm256_permute2x128_si256(low, high, 0x20));
        store_vector(to + VECTOR_BYTES, _mm256_permute2x128_si256(low, high, 0x31));
    }
}

typedef struct {
    __m256i red, green, blue;
} Channels;

/* For a factor between 1 and 2. Halving red's odd one changes no result of the 256. */
AVX2_INLINE __m256i add_scaled(__m256i luma, __m256i chroma, int factor)
{
    __m256i fraction = _mm256_set1_epi16((int16_t)((factor - (1 << YCC_SHIFT)) / 2));
    return _mm256_add_epi16(_mm256_add_epi16(luma, chroma), _mm256_mulhrs_epi16(chroma, fraction));
}

AVX2_INLINE __m256i green_part(__m256i chroma_pairs)
{
    __m256i factors = _mm256_set1_epi32(word_pair(GREEN_BY_CB / 2, GREEN_BY_CR / 2));
    __m256i sum = _mm256_add_epi32(_mm256_madd_epi16(chroma_pairs, factors),
                                   _mm256_set1_epi32(1 << (YCC_SHIFT - 2)));
    return _mm256_srai_epi32(sum, YCC_SHIFT - 1);
}

/* Every other pixel, from the first or the second on. */
AVX2_INLINE __m256i alternate(const uint8_t *samples, bool odd, int level)
{
    __m256i pairs = load_vector(samples);
    __m256i picked =
        odd ? _mm256_srli_epi16(pairs, 8) : _mm256_and_si256(pairs, _mm256_set1_epi16(0xff));
    return _mm256_sub_epi16(picked, _mm256_set1_epi16((int16_t)level));
}

AVX2_INLINE Channels convert(const uint8_t *luma, const uint8_t *cb, const uint8_t *cr, bool odd)
{
    __m256i y = alternate(luma, odd, 0);
    __m256i blue = alternate(cb, odd, MID_GRAY), red = alternate(cr, odd, MID_GRAY);
    __m256i green = _mm256_packs_epi32(green_part(_mm256_unpacklo_epi16(blue, red)),
                                       green_part(_mm256_unpackhi_epi16(blue, red)));
    return (Channels){add_scaled(y, red, RED_BY_CR), _mm256_add_epi16(y, green),
                      add_scaled(y, blue, BLUE_BY_CB)};
}

/* Each half holds 16 pixels, the even ones first, and gives 48 bytes. A channel is shuffled once,
 * so that each of its bytes has the place that it takes in one of the three thirds. */
AVX2_INLINE void store_interleaved(uint8_t *to, Channels pixels)
{
    __m256i red = SHUFFLE_HALVES(pixels.red, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15, 5, 10);
    __m256i green =
        SHUFFLE_HALVES(pixels.green, 10, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15, 5);
    __m256i blue =
        SHUFFLE_HALVES(pixels.blue, 5, 10, 0, 13, 3, 8, 6, 11, 1, 14, 4, 9, 7, 12, 2, 15);
    __m256i second = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0));
    __m256i third = _mm256_slli_si256(second, 1);
    store_halves(to, to + 48,
                 _mm256_blendv_epi8(_mm256_blendv_epi8(red, green, second), blue, third));
    store_halves(to + 16, to + 64,
                 _mm256_blendv_epi8(_mm256_blendv_epi8(green, blue, second), red, third));
    store_halves(to + 32, to + 80,
                 _mm256_blendv_epi8(_mm256_blendv_epi8(blue, red, second), green, third));
}

AVX2 void to_rgb(const uint8_t *luma, const uint8_t *cb, const uint8_t *cr, int count, uint8_t *rgb)
{
    if (count < VECTOR_BYTES) {
        jpeg_plain_kernels.to_rgb(luma, cb, cr, count, rgb);
        return;
    }
    for (int x = 0; x < count; x = next_step(x, VECTOR_BYTES, count)) {
        Channels even = convert(luma + x, cb + x, cr + x, false);
        Channels odd = convert(luma + x, cb + x, cr + x, true);
        store_interleaved(rgb + 3 * (size_t)x,
                          (Channels){_mm256_packus_epi16(even.red, odd.red),
                                     _mm256_packus_epi16(even.green, odd.green),
                                     _mm256_packus_epi16(even.blue, odd.blue)});
    }
}

const JpegKernels *jpeg_avx2_kernels(void)
{
    static const JpegKernels kernels = {
        .transforms = {[1] = jpeg_transform_to_1,
                       [2] = jpeg_avx2_transform_to_2,
                       [4] = jpeg_avx2_transform_to_4,
                       [8] = jpeg_avx2_transform_to_8},
        .correct = correct,
        .upsample = upsample,
        .to_rgb = to_rgb,
    };
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &kernels : NULL;
}

#else

const JpegKernels *jpeg_avx2_kernels(void)
{
    return NULL;
}

#endif
