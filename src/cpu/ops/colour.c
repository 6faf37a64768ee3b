/* Conversion to sRGB. */
#include "ops/colour.h"

#include "cpu/ops/ops.h"

ALWAYS_INLINE void convert_row(int channels, bool by_grid, ColourOp op, const uint8_t *restrict in,
                               uint8_t *restrict out, int width)
{
    for (int x = 0; x < width; x++, in += channels, out += channels) {
        uint32_t pixel = in[0] | (uint32_t)in[1] << 8 | (uint32_t)in[2] << 16;
        pixel = by_grid ? convert_by_grid(&op.grid->positions, op.grid->nodes, pixel)
                        : convert_by_curves(op.curves, (const int32_t(*)[3])op.weights, pixel);
        for (int c = 0; c < channels; c++)
            out[c] = c < 3 ? (uint8_t)sample_of(pixel, c) : in[c];
    }
}

ALWAYS_INLINE void convert_band(bool by_grid, const Pass *pass, const Band *band)
{
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, y);
        if (has_alpha(pass->in.channels))
            convert_row(4, by_grid, pass->op->colour, in, band_row(band, y), pass->in.width);
        else
            convert_row(3, by_grid, pass->op->colour, in, band_row(band, y), pass->in.width);
    }
}

static void run_curves(const Pass *pass, const Band *band)
{
    convert_band(false, pass, band);
}

static void run_grid(const Pass *pass, const Band *band)
{
    convert_band(true, pass, band);
}

void describe_colour(Pass *pass)
{
    pass->run = pass->op->colour.grid ? run_grid : run_curves;
    pass->cost = pass->op->colour.grid ? 5 : 1.7;
}
