/* Mirrors and quarter turns. */
#include <string.h>

#include "cpu/ops/ops.h"
#include "ops/coordinates.h"

/* A band this tall uses all of each cache line that it reads down the input's columns. */
enum { TRANSPOSED_ROWS = 64 };

ALWAYS_INLINE void mirror_row(int channels, const uint8_t *restrict in, uint8_t *restrict out,
                              int width)
{
    for (int x = 0; x < width; x++, out += channels)
        for (int c = 0; c < channels; c++)
            out[c] = in[pixel_offset(width - 1 - x, channels) + c];
}

static void run_mirror(const Pass *pass, const Band *band)
{
    const ReorientOp *op = &pass->op->reorient;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, reorient_source(op, pass->in, 0, y).y);
        if (op->mirror_x)
            WITH_CHANNELS(pass->in.channels, mirror_row, in, band_row(band, y), pass->in.width);
        else
            memcpy(band_row(band, y), in, (size_t)shape_row_bytes(pass->in));
    }
}

ALWAYS_INLINE void transpose_band(int channels, const Pass *pass, Band band)
{
    const ReorientOp op = pass->op->reorient;
    const Shape shape = pass->in;
    for (int x = 0; x < shape.height; x++) {
        const uint8_t *in = window_row(&band.in, reorient_source(&op, shape, x, 0).y);
        for (int y = band.rows.first; y < band.rows.end; y++)
            memcpy(band_row(&band, y) + pixel_offset(x, channels),
                   in + pixel_offset(reorient_source(&op, shape, x, y).x, channels),
                   (size_t)channels);
    }
}

static void run_transpose(const Pass *pass, const Band *band)
{
    WITH_CHANNELS(pass->in.channels, transpose_band, pass, *band);
}

void describe_reorient(Pass *pass)
{
    const ReorientOp *op = &pass->op->reorient;
    pass->run = op->transpose ? run_transpose : run_mirror;
    pass->needs_whole = op->transpose || op->mirror_y;
    pass->min_rows = op->transpose ? TRANSPOSED_ROWS : 1;
    pass->cost = op->transpose ? 0.8 : 0.3;
}
