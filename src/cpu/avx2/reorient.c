/* Mirrors and transposes in blocks of eight pixels, each widened to 32 bits. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/twins.h"
#include "ops/coordinates.h"

enum { SIDE = VECTOR_PIXELS };

AVX2_INLINE void mirror_band(int channels, const Pass *pass, const Band *band)
{
    const __m256i backwards = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    const int width = pass->in.width;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in =
            window_row(&band->in, reorient_source(&pass->op->reorient, pass->in, 0, y).y);
        uint8_t *out = band_row(band, y);
        for (int x = 0; x < width; x = next_step(x, SIDE, width)) {
            __m256i pixels = load_pixels(channels, in + pixel_offset(width - SIDE - x, channels));
            store_pixels(channels, out + pixel_offset(x, channels),
                         _mm256_permutevar8x32_epi32(pixels, backwards));
        }
    }
}

AVX2 void run_mirror(const Pass *pass, const Band *band)
{
    WITH_CHANNELS(pass->in.channels, mirror_band, pass, band);
}

AVX2_INLINE void transpose_pixels(__m256i block[SIDE])
{
    __m256i pairs[SIDE];
    __m256i quads[SIDE];
    for (int k = 0; k < SIDE; k += 2) {
        pairs[k] = _mm256_unpacklo_epi32(block[k], block[k + 1]);
        pairs[k + 1] = _mm256_unpackhi_epi32(block[k], block[k + 1]);
    }
    for (int k = 0; k < SIDE; k += 2) {
        int from = k / 4 * 4 + k / 2 % 2;
        quads[k] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[k + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
    for (int k = 0; k < SIDE / 2; k++) {
        block[k] = _mm256_permute2x128_si256(quads[k], quads[k + 4], 0x20);
        block[k + 4] = _mm256_permute2x128_si256(quads[k], quads[k + 4], 0x31);
    }
}

/* Writes output columns x to x + 7 of the band. */
AVX2_INLINE void transpose_columns(int channels, const Pass *pass, const Band *band, int x)
{
    const ReorientOp op = pass->op->reorient;
    const Shape shape = pass->in;
    const Span rows = band->rows;
    const Image out = band->out;
    const uint8_t *in[SIDE];
    for (int k = 0; k < SIDE; k++)
        in[k] = window_row(&band->in, reorient_source(&op, shape, x + k, 0).y);

    for (int y = rows.first; y < rows.end; y += SIDE) {
        int column = clamp_int(op.mirror_x ? shape.width - SIDE - y : y, 0, shape.width - SIDE);
        __m256i block[SIDE];
        for (int k = 0; k < SIDE; k++)
            block[k] = load_pixels(channels, in[k] + pixel_offset(column, channels));
        transpose_pixels(block);
        for (int k = 0; k < SIDE; k++) {
            int row = op.mirror_x ? shape.width - 1 - column - k : column + k;
            if (span_holds(rows, row))
                store_pixels(channels,
                             image_row(&out, row - rows.first) + pixel_offset(x, channels),
                             block[k]);
        }
    }
}

AVX2 void run_transpose(const Pass *pass, const Band *band)
{
    for (int x = 0; x < pass->out.width; x = next_step(x, SIDE, pass->out.width))
        WITH_CHANNELS(pass->in.channels, transpose_columns, pass, band, x);
}

void substitute_reorient(Pass *pass)
{
    const ReorientOp *op = &pass->op->reorient;
    if (pass->in.width < SIDE || pass->out.width < SIDE || !(op->transpose || op->mirror_x))
        return;
    pass->run = op->transpose ? run_transpose : run_mirror;
    pass->cost /= 3;
}

#endif
