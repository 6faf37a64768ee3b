/* The separable filter without alpha. Samples are taken less 128, so that a column's sum fits a
 * signed 16 bits, and one multiply-add serves both of a tap's samples. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/twins.h"
#include "cpu/ops/separable.h"
#include "ops/coordinates.h"

enum { MAX_RADIUS = MAX_FILTER_SIZE / 2, BIAS = 128 };

/* The taps as the multiply-adds want them. The centre is a pair too, with half of its tap each. */
typedef struct {
    int32_t factors[MAX_RADIUS + 1];
    const uint8_t *above[MAX_RADIUS + 1], *below[MAX_RADIUS + 1];
} Pairs;

static int32_t pair_tap(FilterAxis axis, int k)
{
    return k ? axis.taps[k] : axis.taps[0] / 2; /* which is even, as the rest come in pairs */
}

AVX2_INLINE __m256i load_signed(const uint8_t *from)
{
    return _mm256_xor_si256(load_vector(from), _mm256_set1_epi8((char)BIAS));
}

AVX2_INLINE void sum_down(int radius, const Pairs *restrict pairs, int count,
                          int16_t *restrict sums)
{
    for (int i = 0; i < count; i = next_step(i, VECTOR_BYTES, count)) {
        __m256i low = _mm256_setzero_si256();
        __m256i high = _mm256_setzero_si256();
        for (int k = 0; k <= radius; k++) {
            __m256i taps = _mm256_set1_epi32(pairs->factors[k]);
            __m256i above = load_signed(pairs->above[k] + i);
            __m256i below = k ? load_signed(pairs->below[k] + i) : above;
            low = _mm256_add_epi16(low,
                                   _mm256_maddubs_epi16(taps, _mm256_unpacklo_epi8(above, below)));
            high = _mm256_add_epi16(high,
                                    _mm256_maddubs_epi16(taps, _mm256_unpackhi_epi8(above, below)));
        }
        store_vector(sums + i, _mm256_permute2x128_si256(low, high, 0x20));
        store_vector(sums + i + VECTOR_BYTES / 2, _mm256_permute2x128_si256(low, high, 0x31));
    }
}

/* Sixteen filtered samples, as words. */
AVX2_INLINE __m256i filter_words(int radius, const int32_t *factors, const int16_t *sums,
                                 int channels)
{
    __m256i low = _mm256_set1_epi32((2 * BIAS + 1) << (2 * TAP_SHIFT - 1));
    __m256i high = low;
    for (int k = 0; k <= radius; k++) {
        __m256i taps = _mm256_set1_epi32(factors[k]);
        __m256i left = load_vector(sums - pixel_offset(k, channels));
        __m256i right = load_vector(sums + pixel_offset(k, channels));
        low = _mm256_add_epi32(low, _mm256_madd_epi16(taps, _mm256_unpacklo_epi16(left, right)));
        high = _mm256_add_epi32(high, _mm256_madd_epi16(taps, _mm256_unpackhi_epi16(left, right)));
    }
    return _mm256_packs_epi32(_mm256_srli_epi32(low, 2 * TAP_SHIFT),
                              _mm256_srli_epi32(high, 2 * TAP_SHIFT));
}

AVX2_INLINE void filter_across(int radius, const int32_t *restrict factors, const int16_t *sums,
                               Shape shape, uint8_t *restrict out)
{
    const int count = shape_row_bytes(shape);
    for (int i = 0; i < count; i = next_step(i, VECTOR_BYTES, count)) {
        __m256i first = filter_words(radius, factors, sums + i, shape.channels);
        __m256i second = filter_words(radius, factors, sums + i + VECTOR_BYTES / 2, shape.channels);
        store_vector(out + i, _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xD8));
    }
}

/* Unrolls the radii that are most used. */
#define WITH_RADIUS(radius, function, ...)                                                         \
    ((radius) == 1   ? function(1, __VA_ARGS__)                                                    \
     : (radius) == 2 ? function(2, __VA_ARGS__)                                                    \
     : (radius) == 3 ? function(3, __VA_ARGS__)                                                    \
                     : function(radius, __VA_ARGS__))

AVX2 void sum_row_down(const Pass *pass, const Band *band, FilterAxis axis, int y, int16_t *sums)
{
    const Border border = pass->op->separable.border;
    Pairs pairs;
    for (int k = 0; k <= axis.radius; k++) {
        pairs.factors[k] = (int32_t)((uint32_t)pair_tap(axis, k) * 0x01010101U);
        pairs.above[k] = window_row(&band->in, border_index(border, y - k, pass->in.height));
        pairs.below[k] = window_row(&band->in, border_index(border, y + k, pass->in.height));
    }
    WITH_RADIUS(axis.radius, sum_down, &pairs, shape_row_bytes(pass->in), sums);
}

AVX2 void run_separable(const Pass *pass, const Band *band)
{
    const SeparableOp *op = &pass->op->separable;
    const FilterAxis across = filter_axis_x(pass->op);
    const FilterAxis down = filter_axis_y(pass->op);
    const Shape shape = pass->in;
    int32_t factors[MAX_RADIUS + 1] = {0};
    for (int k = 0; k <= across.radius; k++)
        factors[k] = word_pair(pair_tap(across, k), pair_tap(across, k));

    int16_t *sums = filter_sums(pass, band, sizeof *sums);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        uint8_t *out = band_row(band, y);
        sum_row_down(pass, band, down, y, sums);
        extend_row(sums, shape.width, shape.channels * sizeof *sums, across.radius, op->border);
        WITH_RADIUS(across.radius, filter_across, factors, sums, shape, out);
        if (op->sharpen > 0)
            sharpen_row(window_row(&band->in, y), out, shape_row_bytes(shape), op->sharpen);
    }
}

void substitute_separable(Pass *pass)
{
    if (has_alpha(pass->in.channels) || shape_row_bytes(pass->in) < VECTOR_BYTES)
        return;
    pass->run = run_separable;
    pass->cost /= 3;
}

#endif
