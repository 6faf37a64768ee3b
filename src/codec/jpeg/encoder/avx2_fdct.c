/* Transforms and quantises two blocks at once, one in each half of the vectors. A vector is a row
 * throughout: the first pass multiplies within it and the second between them, so nothing has to be
 * transposed. */
#include "codec/jpeg/encoder/kernels.h"

#ifdef __x86_64__
#include "codec/jpeg/encoder/avx2.h"

/* Divides words by 2^shift, and rounds halves up. */
AVX2_INLINE __m256i round_words(__m256i words, int shift)
{
    return _mm256_mulhrs_epi16(words, _mm256_set1_epi16((int16_t)(1 << (15 - shift))));
}

/* The last bit is rounded away after packing, where that takes one instruction for both. */
AVX2_INLINE __m256i descale(__m256i low, __m256i high, int shift)
{
    return round_words(
        _mm256_packs_epi32(_mm256_srai_epi32(low, shift - 1), _mm256_srai_epi32(high, shift - 1)),
        1);
}

ALWAYS_INLINE int32_t weight_pair(int position, int frequency)
{
    return word_pair(fdct_weight(position, frequency), fdct_weight(position + 1, frequency));
}

/* The weights of four frequencies: at `position` and the next for the first two, and at the other
 * two positions of the row's left half for the rest. */
AVX2_INLINE __m256i row_weights(int position, int frequency)
{
    return _mm256_broadcastsi128_si256(_mm_setr_epi32(
        weight_pair(position, frequency), weight_pair(position, frequency + 1),
        weight_pair(2 - position, frequency + 2), weight_pair(2 - position, frequency + 3)));
}

AVX2_INLINE __m256i weigh_row(__m256i folded, __m256i swapped, int frequency)
{
    return _mm256_add_epi32(_mm256_madd_epi16(folded, row_weights(0, frequency)),
                            _mm256_madd_epi16(swapped, row_weights(2, frequency)));
}

#define MIRRORED_PAIRS(at) (at), (at) ^ 7, (at) + 1, ((at) + 1) ^ 7
#define FOLDED_ROW(at)                                                                             \
    MIRRORED_PAIRS(at), MIRRORED_PAIRS(at), MIRRORED_PAIRS((at) + 2), MIRRORED_PAIRS((at) + 2)

/* Even frequencies weigh the sums of mirrored samples, and odd ones their differences. */
AVX2_INLINE __m256i transform_row(const uint8_t *samples)
{
    __m256i pairs =
        _mm256_shuffle_epi8(load_twice(samples), _mm256_setr_epi8(FOLDED_ROW(0), FOLDED_ROW(8)));
    __m256i signs = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(1, 1, 1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1, -1, 1, -1));
    __m256i folded = _mm256_maddubs_epi16(pairs, signs);
    __m256i swapped = _mm256_shuffle_epi32(folded, _MM_SHUFFLE(1, 0, 3, 2));
    return descale(weigh_row(folded, swapped, 0), weigh_row(folded, swapped, 4), FDCT_ROW_SHIFT);
}

/* Two rows with their words in turn. */
typedef struct {
    __m256i low, high;
} RowPair;

AVX2_INLINE RowPair interleave(__m256i first, __m256i second)
{
    return (RowPair){_mm256_unpacklo_epi16(first, second), _mm256_unpackhi_epi16(first, second)};
}

AVX2_INLINE RowPair weigh_rows(RowPair rows, int position, int frequency)
{
    __m256i weights = _mm256_set1_epi32(weight_pair(position, frequency));
    return (RowPair){_mm256_madd_epi16(rows.low, weights), _mm256_madd_epi16(rows.high, weights)};
}

AVX2_INLINE void transform_columns(__m256i *rows)
{
    __m256i sums[4], differences[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        sums[i] = _mm256_add_epi16(rows[i], rows[7 - i]);
        differences[i] = _mm256_sub_epi16(rows[i], rows[7 - i]);
    }
    /* Frequencies 0 and 4 have weights of a quarter. Mid-gray was not taken from the samples, which
     * leaves 2^15 too much in the DC coefficient alone. */
    __m256i outer = _mm256_add_epi16(sums[0], sums[3]), inner = _mm256_add_epi16(sums[1], sums[2]);
    __m256i mid_gray = _mm256_setr_epi64x(1 << 15, 0, 1 << 15, 0);
    rows[0] = round_words(_mm256_sub_epi16(_mm256_add_epi16(outer, inner), mid_gray), 2);
    rows[4] = round_words(_mm256_sub_epi16(outer, inner), 2);

    RowPair even =
        interleave(_mm256_sub_epi16(sums[0], sums[3]), _mm256_sub_epi16(sums[1], sums[2]));
    UNROLLED
    for (int frequency = 2; frequency < BLOCK_SIDE; frequency += 4) {
        RowPair sum = weigh_rows(even, 0, frequency);
        rows[frequency] = descale(sum.low, sum.high, FDCT_COLUMN_SHIFT);
    }
    RowPair near = interleave(differences[0], differences[1]);
    RowPair far = interleave(differences[2], differences[3]);
    UNROLLED
    for (int frequency = 1; frequency < BLOCK_SIDE; frequency += 2) {
        RowPair a = weigh_rows(near, 0, frequency), b = weigh_rows(far, 2, frequency);
        rows[frequency] = descale(_mm256_add_epi32(a.low, b.low), _mm256_add_epi32(a.high, b.high),
                                  FDCT_COLUMN_SHIFT);
    }
}

AVX2_INLINE __m256i quantise(__m256i row, const Divisors *divisors, int at)
{
    __m256i value = _mm256_add_epi16(_mm256_abs_epi16(row), load_twice(divisors->halves + at));
    value = _mm256_mulhi_epu16(value, load_twice(divisors->reciprocals + at));
    return _mm256_sign_epi16(_mm256_mulhi_epu16(value, load_twice(divisors->scales + at)), row);
}

/* The two bytes of a shuffle that fetch a coefficient, if it is in this row. */
ALWAYS_INLINE int16_t fetch_from(int row, int zigzag)
{
    int at = natural_index(zigzag);
    return (int16_t)(at / BLOCK_SIDE == row ? at % BLOCK_SIDE * 0x202 + 0x100 : -1);
}

/* Eight coefficients in zigzag order. All but the shuffles is worked out by the compiler. */
AVX2_INLINE __m256i gather_zigzag(const __m256i *rows, int first)
{
    __m256i gathered = _mm256_setzero_si256();
    UNROLLED
    for (int row = 0; row < BLOCK_SIDE; row++) {
        int16_t from[8];
        bool has_any = false;
        UNROLLED
        for (int i = 0; i < 8; i++) {
            from[i] = fetch_from(row, first + i);
            has_any |= from[i] >= 0;
        }
        __m256i shuffle = _mm256_setr_epi16(from[0], from[1], from[2], from[3], from[4], from[5],
                                            from[6], from[7], from[0], from[1], from[2], from[3],
                                            from[4], from[5], from[6], from[7]);
        if (has_any)
            gathered = _mm256_or_si256(gathered, _mm256_shuffle_epi8(rows[row], shuffle));
    }
    return gathered;
}

AVX2_INLINE void store_blocks(const __m256i *rows, QuantisedBlock *left, QuantisedBlock *right)
{
    __m256i zeros[4];
    UNROLLED
    for (int k = 0; k < BLOCK_SIZE; k += 16) {
        __m256i low = gather_zigzag(rows, k), high = gather_zigzag(rows, k + 8);
        store_halves(left->values + k, right->values + k, low);
        store_halves(left->values + k + 8, right->values + k + 8, high);
        zeros[k / 16] = _mm256_cmpeq_epi8(_mm256_packs_epi16(low, high), _mm256_setzero_si256());
    }
    left->nonzero = ~top_bits(_mm256_permute2x128_si256(zeros[0], zeros[1], 0x20),
                              _mm256_permute2x128_si256(zeros[2], zeros[3], 0x20));
    right->nonzero = ~top_bits(_mm256_permute2x128_si256(zeros[0], zeros[1], 0x31),
                               _mm256_permute2x128_si256(zeros[2], zeros[3], 0x31));
}

AVX2_PUBLIC void avx2_fdct(const uint8_t *samples, size_t stride, const Divisors *divisors,
                           const BlockRow *row)
{
    const BlockRow blocks = *row;
    for (int i = 0; i < blocks.count; i += 2, samples += STEP_PIXELS) {
        __m256i rows[BLOCK_SIDE];
        UNROLLED
        for (size_t y = 0; y < BLOCK_SIDE; y++)
            rows[y] = transform_row(samples + y * stride);
        transform_columns(rows);
        UNROLLED
        for (int y = 0; y < BLOCK_SIDE; y++)
            rows[y] = quantise(rows[y], divisors, y * BLOCK_SIDE);
        QuantisedBlock *left = block_in_row(&blocks, i);
        store_blocks(rows, left, left + blocks.step);
    }
}
#endif
