/* Medians of opaque tiles, 32 at a time: by sorting networks up to 5x5, and beyond by bisection. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/median_alpha.h"
#include "cpu/avx2/twins.h"

AVX2_INLINE void order(__m256i *low, __m256i *high)
{
    __m256i least = _mm256_min_epu8(*low, *high);
    *high = _mm256_max_epu8(*low, *high);
    *low = least;
}

/* Sorts 3, 4 or 5 vectors that lie `step` apart. The compiler drops comparisons whose results are
 * unused. */
AVX2_INLINE void sort(__m256i *values, int count, ptrdiff_t step)
{
    static const int network[][2] = {{0, 1}, {3, 4}, {2, 4}, {2, 3}, {1, 4},
                                     {0, 3}, {0, 2}, {1, 3}, {1, 2}};
#pragma GCC unroll 9
    for (size_t k = 0; k < COUNT(network); k++)
        if (network[k][1] < count)
            order(&values[network[k][0] * step], &values[network[k][1] * step]);
}

/* Once a square's rows and columns are sorted, its median is the middle one of three: the middle of
 * the rising diagonal, the greatest on the diagonal before, and the least on the one after. */
AVX2_INLINE __m256i median_by_network(int size, const Tile *tile, int i)
{
    const int last = size - 1;
    __m256i square[5 * 5];
#pragma GCC unroll 25
    for (int k = 0; k < size * size; k++)
        square[k] = load_vector(tile_samples(tile, k % size, k / size) + i);
#pragma GCC unroll 5
    for (int column = 0; column < size; column++)
        sort(&square[column], size, size);
#pragma GCC unroll 5
    for (ptrdiff_t row = 0; row < size; row++)
        sort(&square[row * size], size, 1);

    sort(&square[last], size, last);
    __m256i three[3] = {square[last - 1], square[size * size / 2], square[size + last]};
    for (int k = 1; k < last; k++) {
        three[0] = _mm256_max_epu8(three[0], square[last - 1 + k * last]);
        three[2] = _mm256_min_epu8(three[2], square[size + last + k * last]);
    }
    sort(three, 3, 1);
    return three[1];
}

AVX2 void filter_by_network(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    const int size = pass->op->median.size;
    for (int i = 0; i < tile->count; i += VECTOR_BYTES)
        store_vector(out + i,
                     size == 3 ? median_by_network(3, tile, i) : median_by_network(5, tile, i));
}

/* As in plain C, but on the square's samples less 128, which compare in one instruction. */
AVX2_INLINE __m256i bisect(const __m256i *square, int count)
{
    const __m256i half = _mm256_set1_epi8((char)(count / 2));
    __m256i median = _mm256_set1_epi8(INT8_MIN);
    for (int bit = 0x80; bit; bit >>= 1) {
        const __m256i trial = _mm256_add_epi8(median, _mm256_set1_epi8((char)bit));
        __m256i below[4] = {_mm256_abs_epi8(_mm256_cmpgt_epi8(trial, square[0]))};
        for (int k = 1; k < count; k += 4) /* an odd square is 1 more than a multiple of 4 */
            for (int j = 0; j < 4; j++)
                below[j] = _mm256_sub_epi8(below[j], _mm256_cmpgt_epi8(trial, square[k + j]));
        __m256i total = _mm256_add_epi8(_mm256_add_epi8(below[0], below[1]),
                                        _mm256_add_epi8(below[2], below[3]));
        __m256i holds = _mm256_cmpeq_epi8(_mm256_min_epu8(total, half), total);
        median = _mm256_blendv_epi8(median, trial, holds);
    }
    return median;
}

AVX2 void filter_by_bisection(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    const __m256i sign = _mm256_set1_epi8(INT8_MIN);
    const int size = pass->op->median.size;
    for (int i = 0; i < tile->count; i += VECTOR_BYTES) {
        __m256i square[MAX_MEDIAN_SIZE * MAX_MEDIAN_SIZE];
        for (int row = 0; row < size; row++)
            for (int column = 0; column < size; column++)
                square[row * size + column] =
                    _mm256_xor_si256(load_vector(tile_samples(tile, column, row) + i), sign);
        store_vector(out + i, _mm256_xor_si256(bisect(square, size * size), sign));
    }
}

static bool has_network(int size)
{
    return size == 3 || size == 5;
}

static void run_median(const Pass *pass, const Band *band)
{
    const int size = pass->op->median.size;
    filter_tiles(pass, band, median_filter_with_alpha(size),
                 has_network(size) ? filter_by_network : filter_by_bisection);
}

void substitute_median(Pass *pass)
{
    const int size = pass->op->median.size;
    pass->run = run_median;
    if (!has_alpha(pass->in.channels))
        pass->cost /= has_network(size) ? 10 : 3;
    else if (median_filter_with_alpha(size) != filter_median_tile)
        pass->cost = 1 + 0.15 * size * size;
}
#endif
