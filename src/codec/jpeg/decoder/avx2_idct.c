/* The inverse transforms. A block is four vectors, each of two interleaved rows, so that one
 * multiply-add weighs two frequencies in all eight columns (block.h). */
#include "codec/jpeg/decoder/avx2.h"

#ifdef __x86_64__

#include <string.h>

#include "core/avx2.h"

enum { PAIRS = BLOCK_SIDE / 2 };

/* Bits that are set where a value was not safe, gathered over a row of blocks. */
typedef struct {
    __m256i excess, columns, samples;
} Ranges;

AVX2_INLINE bool are_safe(Ranges ranges)
{
    __m256i columns = _mm256_srli_epi16(ranges.columns, SAFE_BITS);
    __m256i samples = _mm256_srli_epi16(ranges.samples, SAFE_SAMPLE_BITS - 1);
    __m256i any = _mm256_or_si256(ranges.excess, _mm256_or_si256(columns, samples));
    return _mm256_testz_si256(any, any);
}

AVX2_INLINE __m256i noting(__m256i *magnitudes, __m256i values)
{
    *magnitudes = _mm256_or_si256(*magnitudes, _mm256_abs_epi16(values));
    return values;
}

AVX2_INLINE __m256i dequantise(const Block *block, const Quantiser *quantiser, int pair,
                               Ranges *ranges)
{
    int at = pair * 2 * BLOCK_SIDE;
    __m256i values = load_vector(&block->at[at]);
    __m256i excess =
        _mm256_subs_epu16(_mm256_abs_epi16(values), load_vector(&quantiser->limits.at[at]));
    ranges->excess = _mm256_or_si256(ranges->excess, excess);
    return _mm256_mullo_epi16(values, load_vector(&quantiser->steps.at[at]));
}

ALWAYS_INLINE int32_t pair_weights(int size, int position, int pair)
{
    return word_pair(dct_weight(size, position, PAIRED_FREQUENCIES[2 * pair]),
                     dct_weight(size, position, PAIRED_FREQUENCIES[2 * pair + 1]));
}

AVX2_INLINE __m256i weigh(int size, int position, const __m256i pairs[PAIRS], int pair)
{
    return _mm256_madd_epi16(pairs[pair], _mm256_set1_epi32(pair_weights(size, position, pair)));
}

AVX2_INLINE __m256i rounding(int shift)
{
    return _mm256_set1_epi32(1 << (shift - 1));
}

/* Gives a position and the one that mirrors it. */
AVX2_INLINE void add_odd(int size, int position, __m256i even, const __m256i pairs[PAIRS],
                         int shift, __m256i *to)
{
    __m256i odd =
        _mm256_add_epi32(weigh(size, position, pairs, 2), weigh(size, position, pairs, 3));
    to[position] = _mm256_srai_epi32(_mm256_add_epi32(even, odd), shift);
    to[size - 1 - position] = _mm256_srai_epi32(_mm256_sub_epi32(even, odd), shift);
}

/* One pass for a size of 8 or 4. The even frequencies mirror again within each half. */
AVX2_INLINE void inverse_pass(int size, const __m256i pairs[PAIRS], int shift, __m256i *to)
{
#pragma GCC unroll 2
    for (int position = 0; position < size / 4; position++) {
        __m256i same = _mm256_add_epi32(weigh(size, position, pairs, 0), rounding(shift));
        __m256i mirrored = weigh(size, position, pairs, 1);
        add_odd(size, position, _mm256_add_epi32(same, mirrored), pairs, shift, to);
        add_odd(size, size / 2 - 1 - position, _mm256_sub_epi32(same, mirrored), pairs, shift, to);
    }
}

AVX2_INLINE void transform_columns(int size, const Block *block, const Quantiser *quantiser,
                                   Ranges *ranges, __m256i *rows)
{
    const __m256i pairs[PAIRS] = {
        dequantise(block, quantiser, 0, ranges), dequantise(block, quantiser, 1, ranges),
        dequantise(block, quantiser, 2, ranges), dequantise(block, quantiser, 3, ranges)};
    inverse_pass(size, pairs, idct_column_shift(size), rows);
}

/* From four rows that are packed in twos: the first and third pair of frequencies of each, in the
 * two halves, or else the second and fourth. */
#define GATHER_PAIRS(upper, lower, second)                                                         \
    _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(upper), _mm256_castsi256_ps(lower),  \
                                          (second) ? 0xdd : 0x88))

AVX2_INLINE __m256i pack_samples(__m256i first, __m256i second)
{
    return _mm256_xor_si256(_mm256_packs_epi16(first, second), _mm256_set1_epi8(-MID_GRAY));
}

AVX2_INLINE void store_two_rows(uint8_t *to, size_t stride, __m128i rows)
{
    _mm_storel_epi64((void *)to, rows);
    _mm_storeh_pi((void *)(to + stride), _mm_castsi128_ps(rows));
}

/* This pass loses nothing, so the first one's results are safe wherever the samples are. */
AVX2_INLINE void transform_rows_to_8(const __m256i rows[BLOCK_SIDE], Ranges *ranges, uint8_t *to,
                                     size_t stride)
{
    __m256i twos[PAIRS], columns[BLOCK_SIDE];
#pragma GCC unroll 4
    for (int i = 0; i < PAIRS; i++)
        twos[i] = _mm256_packs_epi32(rows[2 * i], rows[2 * i + 1]);
    __m256i top[] = {GATHER_PAIRS(twos[0], twos[1], 0), GATHER_PAIRS(twos[0], twos[1], 1)};
    __m256i bottom[] = {GATHER_PAIRS(twos[2], twos[3], 0), GATHER_PAIRS(twos[2], twos[3], 1)};
    const __m256i pairs[PAIRS] = {_mm256_permute2x128_si256(top[0], bottom[0], 0x20),
                                  _mm256_permute2x128_si256(top[1], bottom[1], 0x20),
                                  _mm256_permute2x128_si256(top[0], bottom[0], 0x31),
                                  _mm256_permute2x128_si256(top[1], bottom[1], 0x31)};
    inverse_pass(BLOCK_SIDE, pairs, idct_row_shift(BLOCK_SIDE), columns);
#pragma GCC unroll 4
    for (int i = 0; i < PAIRS; i++)
        twos[i] = noting(&ranges->samples, _mm256_packs_epi32(columns[2 * i], columns[2 * i + 1]));

    __m256i left = SHUFFLE_HALVES(pack_samples(twos[0], twos[1]), //
                                  0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m256i right = SHUFFLE_HALVES(pack_samples(twos[2], twos[3]), //
                                   0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m256i first = _mm256_unpacklo_epi32(left, right), second = _mm256_unpackhi_epi32(left, right);
    store_two_rows(to, stride, _mm256_castsi256_si128(first));
    store_two_rows(to + 2 * stride, stride, _mm256_castsi256_si128(second));
    store_two_rows(to + 4 * stride, stride, _mm256_extracti128_si256(first, 1));
    store_two_rows(to + 6 * stride, stride, _mm256_extracti128_si256(second, 1));
}

AVX2_PUBLIC bool jpeg_avx2_transform_to_8(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    Ranges ranges = {0};
    for (int i = 0; i < blocks.count; i++, to.first += to.step, blocks.first += blocks.step) {
        __m256i rows[BLOCK_SIDE];
        transform_columns(BLOCK_SIDE, blocks.first, quantiser, &ranges, rows);
        transform_rows_to_8(rows, &ranges, to.first, to.stride);
    }
    return are_safe(ranges);
}

/* What the even frequencies give a position in the low half, and the odd ones in the high half. */
AVX2_INLINE __m256i weigh_halves(int position, __m256i first, __m256i second)
{
    __m256i of_first = _mm256_setr_m128i(_mm_set1_epi32(pair_weights(4, position, 0)),
                                         _mm_set1_epi32(pair_weights(4, position, 2)));
    __m256i of_second = _mm256_setr_m128i(_mm_set1_epi32(pair_weights(4, position, 1)),
                                          _mm_set1_epi32(pair_weights(4, position, 3)));
    return _mm256_add_epi32(_mm256_madd_epi16(first, of_first),
                            _mm256_madd_epi16(second, of_second));
}

AVX2_INLINE void transform_rows_to_4(const __m256i rows[4], Ranges *ranges, uint8_t *to,
                                     size_t stride)
{
    const int shift = idct_row_shift(4);
    __m256i upper = noting(&ranges->columns, _mm256_packs_epi32(rows[0], rows[1]));
    __m256i lower = noting(&ranges->columns, _mm256_packs_epi32(rows[2], rows[3]));
    __m256i first = GATHER_PAIRS(upper, lower, 0), second = GATHER_PAIRS(upper, lower, 1);
    __m256i outer = weigh_halves(0, first, second), inner = weigh_halves(1, first, second);
    __m256i even = _mm256_add_epi32(_mm256_permute2x128_si256(outer, inner, 0x20), rounding(shift));
    __m256i odd = _mm256_permute2x128_si256(outer, inner, 0x31);
    /* Columns 0 and 3, and then 1 and 2. */
    __m256i columns =
        noting(&ranges->samples,
               _mm256_packs_epi32(_mm256_srai_epi32(_mm256_add_epi32(even, odd), shift),
                                  _mm256_srai_epi32(_mm256_sub_epi32(even, odd), shift)));
    __m256i samples = pack_samples(columns, _mm256_permute2x128_si256(columns, columns, 1));
    uint8_t bytes[VECTOR_BYTES];
    store_vector(bytes,
                 SHUFFLE_HALVES(samples, 0, 8, 12, 4, 1, 9, 13, 5, 2, 10, 14, 6, 3, 11, 15, 7));
#pragma GCC unroll 4
    for (size_t y = 0; y < 4; y++)
        memcpy(to + y * stride, bytes + 4 * y, 4);
}

AVX2_PUBLIC bool jpeg_avx2_transform_to_4(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    Ranges ranges = {0};
    for (int i = 0; i < blocks.count; i++, to.first += to.step, blocks.first += blocks.step) {
        __m256i rows[4];
        transform_columns(4, blocks.first, quantiser, &ranges, rows);
        transform_rows_to_4(rows, &ranges, to.first, to.stride);
    }
    return are_safe(ranges);
}

/* At this size the even frequencies have no weight, but for the first. Its 32768 fits 16 bits only
 * as -32768, so both passes get its part negated. */
AVX2_INLINE __m256i columns_to_2(const Block *block, const Quantiser *quantiser, Ranges *ranges)
{
    const int shift = idct_column_shift(2);
    const __m256i pairs[PAIRS] = {dequantise(block, quantiser, 0, ranges), _mm256_setzero_si256(),
                                  dequantise(block, quantiser, 2, ranges),
                                  dequantise(block, quantiser, 3, ranges)};
    __m256i rows[2];
    add_odd(2, 0, _mm256_sub_epi32(rounding(shift), weigh(2, 0, pairs, 0)), pairs, shift, rows);
    return noting(&ranges->columns, _mm256_packs_epi32(rows[0], rows[1]));
}

AVX2_INLINE void rows_to_2(__m256i rows, Ranges *ranges, uint8_t *to, size_t stride)
{
    const int shift = idct_row_shift(2);
    const int32_t first = pair_weights(2, 0, 0), low = pair_weights(2, 0, 2);
    const int32_t high = pair_weights(2, 0, 3);
    __m256i parts =
        _mm256_madd_epi16(rows, _mm256_setr_epi32(first, 0, first, 0, low, high, low, high));
    /* Each row's sum, in the places of both its samples. */
    __m256i sums = _mm256_add_epi32(parts, _mm256_shuffle_epi32(parts, 0xb1));
    __m128i even = _mm_sub_epi32(_mm_set1_epi32(1 << (shift - 1)), _mm256_castsi256_si128(sums));
    __m128i odd = _mm_sign_epi32(_mm256_extracti128_si256(sums, 1), _mm_setr_epi32(1, -1, 1, -1));
    __m256i samples = _mm256_zextsi128_si256(_mm_srai_epi32(_mm_add_epi32(even, odd), shift));
    samples = noting(&ranges->samples, _mm256_packs_epi32(samples, samples));
    uint32_t word = (uint32_t)_mm256_cvtsi256_si32(pack_samples(samples, samples));
    uint16_t top = (uint16_t)word, bottom = (uint16_t)(word >> 16);
    memcpy(to, &top, sizeof top);
    memcpy(to + stride, &bottom, sizeof bottom);
}

AVX2_PUBLIC bool jpeg_avx2_transform_to_2(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    Ranges ranges = {0};
    for (int i = 0; i < blocks.count; i++, to.first += to.step, blocks.first += blocks.step)
        rows_to_2(columns_to_2(blocks.first, quantiser, &ranges), &ranges, to.first, to.stride);
    return are_safe(ranges);
}

#endif
