/* Conversion to sRGB. It is mostly looking up, and AVX2's gathers are no help: with the microcode
 * that Intel's cores from Skylake to Ice Lake have, they were no faster than the plain C. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/twins.h"
#include "ops/colour.h"

AVX2_INLINE __m256i all(int32_t value)
{
    return _mm256_set1_epi32(value);
}

/* What each level of each input channel adds to the three sums, so that the matrix takes two
 * additions. Red's share includes the half for rounding. */
typedef struct {
    __m128i of_level[3][256];
} Shares;

AVX2 void make_shares(const Pass *pass, const Window *in)
{
    (void)in;
    const ColourOp *op = &pass->op->colour;
    Shares *shares = pass->table;
    for (int k = 0; k < 3; k++) {
        __m128i weights =
            _mm_setr_epi32(op->weights[0][k], op->weights[1][k], op->weights[2][k], 0);
        __m128i half = _mm_set1_epi32(k == 0 ? 1 << (LIGHT_SHIFT - 1) : 0);
        for (int level = 0; level < 256; level++) {
            __m128i light = _mm_set1_epi32(op->curves->lights[k][level]);
            shares->of_level[k][level] = _mm_add_epi32(_mm_mullo_epi32(weights, light), half);
        }
    }
}

AVX2_INLINE __m128i mixed_lights(const Shares *shares, const uint8_t *pixel)
{
    __m128i sums = _mm_add_epi32(shares->of_level[0][pixel[0]], shares->of_level[1][pixel[1]]);
    return _mm_srai_epi32(_mm_add_epi32(sums, shares->of_level[2][pixel[2]]), LIGHT_SHIFT);
}

/* The lights pass through memory, from where they are cheaper to take than from a vector. */
enum { STRETCH = 32 };

AVX2_INLINE void curves_row(int channels, const Shares *shares, const uint8_t *restrict levels,
                            const uint8_t *restrict in, uint8_t *restrict out, int width)
{
    uint16_t lights[STRETCH][4];
    for (int x = 0; x < width; x = next_step(x, STRETCH, width)) {
        const uint8_t *from = in + pixel_offset(x, channels);
        uint8_t *to = out + pixel_offset(x, channels);
#pragma GCC unroll 2
        for (int i = 0; i < STRETCH; i += 2) {
            __m128i pair =
                _mm_packus_epi32(mixed_lights(shares, from + pixel_offset(i, channels)),
                                 mixed_lights(shares, from + pixel_offset(i + 1, channels)));
            _mm_storeu_si128((void *)lights[i], _mm_min_epu16(pair, _mm_set1_epi16(FULL_LIGHT)));
        }
#pragma GCC unroll 4
        for (int i = 0; i < STRETCH; i++, from += channels, to += channels)
            for (int c = 0; c < channels; c++)
                to[c] = c < 3 ? levels[lights[i][c]] : from[c];
    }
}

AVX2 void run_curves(const Pass *pass, const Band *band)
{
    const uint8_t *levels = pass->op->colour.curves->levels;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, y);
        if (has_alpha(pass->in.channels))
            curves_row(4, pass->table, levels, in, band_row(band, y), pass->in.width);
        else
            curves_row(3, pass->table, levels, in, band_row(band, y), pass->in.width);
    }
}

/* The positions of one channel of eight pixels. */
AVX2_INLINE __m256i positions_of(const uint16_t *table, const uint8_t *samples, ptrdiff_t step)
{
    return _mm256_cvtepu16_epi32(
        _mm_setr_epi16(table[samples[0]], table[samples[step]], table[samples[2 * step]],
                       table[samples[3 * step]], table[samples[4 * step]], table[samples[5 * step]],
                       table[samples[6 * step]], table[samples[7 * step]]));
}

AVX2_INLINE __m256i nodes_at(const uint32_t *nodes, __m256i indices)
{
    uint32_t at[VECTOR_PIXELS];
    store_vector(at, indices);
    return _mm256_setr_epi32(nodes[at[0]], nodes[at[1]], nodes[at[2]], nodes[at[3]], nodes[at[4]],
                             nodes[at[5]], nodes[at[6]], nodes[at[7]]);
}

AVX2_INLINE __m256i locate(__m256i position, int step, __m256i *corner)
{
    __m256i cell = _mm256_min_epi32(_mm256_srli_epi32(position, CELL_SHIFT), all(GRID_SIDE - 2));
    __m256i fraction = _mm256_sub_epi32(position, _mm256_slli_epi32(cell, CELL_SHIFT));
    *corner = _mm256_add_epi32(*corner, _mm256_madd_epi16(cell, all(step)));
    return _mm256_or_si256(_mm256_slli_epi32(fraction, AXIS_SHIFT), all(step));
}

AVX2_INLINE __m256i through_grid(int channels, const ColourGrid *grid, const uint8_t *from)
{
    const uint16_t(*positions)[256] = grid->positions.of_level;
    __m256i at = all(0);
    __m256i red = locate(positions_of(positions[0], from, channels), GRID_RED_STEP, &at);
    __m256i green = locate(positions_of(positions[1], from + 1, channels), GRID_GREEN_STEP, &at);
    __m256i blue = locate(positions_of(positions[2], from + 2, channels), GRID_BLUE_STEP, &at);
    __m256i high = _mm256_max_epi32(red, green), low = _mm256_min_epi32(red, green);
    const __m256i axes[4] = {_mm256_max_epi32(high, blue),
                             _mm256_max_epi32(low, _mm256_min_epi32(high, blue)),
                             _mm256_min_epi32(low, blue), all(0)};

    const __m256i half = all(1 << (CELL_SHIFT + NODE_SHIFT - 1));
    __m256i sums[3] = {half, half, half};
    __m256i left = all(WHOLE_CELL);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        __m256i fraction = _mm256_srli_epi32(axes[i], AXIS_SHIFT);
        __m256i weight = _mm256_sub_epi32(left, fraction);
        __m256i node = nodes_at(grid->nodes, at);
        for (int c = 0; c < 3; c++) {
            __m256i level =
                _mm256_and_si256(_mm256_srli_epi32(node, NODE_BITS * c), all(NODE_MASK));
            sums[c] = _mm256_add_epi32(sums[c], _mm256_madd_epi16(level, weight));
        }
        left = fraction;
        at = _mm256_add_epi32(at, _mm256_and_si256(axes[i], all(AXIS_STEP_MASK)));
    }
    __m256i pixels =
        has_alpha(channels) ? _mm256_andnot_si256(all(0xFFFFFF), load_vector(from)) : all(0);
    for (int c = 0; c < 3; c++) {
        __m256i levels = _mm256_srli_epi32(sums[c], CELL_SHIFT + NODE_SHIFT);
        pixels = _mm256_or_si256(pixels, _mm256_slli_epi32(levels, 8 * c));
    }
    return pixels;
}

AVX2_INLINE void grid_row(int channels, const ColourGrid *grid, const uint8_t *in, uint8_t *out,
                          int width)
{
    for (int x = 0; x < width; x = next_step(x, VECTOR_PIXELS, width))
        store_pixels(channels, out + pixel_offset(x, channels),
                     through_grid(channels, grid, in + pixel_offset(x, channels)));
}

AVX2 void run_grid(const Pass *pass, const Band *band)
{
    const ColourGrid *grid = pass->op->colour.grid;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, y);
        if (has_alpha(pass->in.channels))
            grid_row(4, grid, in, band_row(band, y), pass->in.width);
        else
            grid_row(3, grid, in, band_row(band, y), pass->in.width);
    }
}

void substitute_colour(Pass *pass)
{
    if (pass->op->colour.grid && pass->in.width >= VECTOR_PIXELS) {
        pass->run = run_grid;
        pass->cost = 2;
    } else if (pass->op->colour.curves && pass->in.width >= STRETCH) {
        pass->prepare = make_shares;
        pass->table_bytes = sizeof(Shares);
        pass->run = run_curves;
        pass->cost = 0.7;
    }
}

#endif
