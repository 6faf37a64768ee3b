/* Flattening and compositing. */
#include "ops/blend.h"

#include <string.h>

#include "cpu/ops/ops.h"

ALWAYS_INLINE void flatten_row(int colours, FlattenOp op, const uint8_t *restrict in,
                               uint8_t *restrict out, int width)
{
    for (int x = 0; x < width; x++, in += colours + 1, out += colours)
        for (int c = 0; c < colours; c++)
            out[c] = blend_over_opaque(in[c], in[colours], op.background[c]);
}

static void run_flatten(const Pass *pass, const Band *band)
{
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, y);
        if (pass->out.channels == 1)
            flatten_row(1, pass->op->flatten, in, band_row(band, y), pass->in.width);
        else
            flatten_row(3, pass->op->flatten, in, band_row(band, y), pass->in.width);
    }
}

RECOMPILED_FOR_AVX2 static void run_flatten_avx2(const Pass *pass, const Band *band)
{
    run_flatten(pass, band);
}

void describe_flatten(Pass *pass)
{
    pass->run = pass->isa == CPU_AVX2 ? run_flatten_avx2 : run_flatten;
    pass->cost = 0.4;
}

ALWAYS_INLINE void composite_row(int channels, const uint8_t *restrict top, uint8_t *restrict out,
                                 int width)
{
    for (int x = 0; x < width; x++, top += colour_count(channels) + 1, out += channels)
        composite_pixel(top, out, channels, out);
}

static void run_composite(const Pass *pass, const Band *band)
{
    const CompositeOp *op = &pass->op->composite;
    const Shape top = op->picture.shape;
    const int channels = pass->in.channels;
    Span columns = overlap(op->x, top.width, pass->in.width);
    Span rows = overlap(op->y, top.height, pass->in.height);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        uint8_t *out = band_row(band, y);
        memcpy(out, window_row(&band->in, y), (size_t)shape_row_bytes(pass->in));
        if (!span_holds(rows, y) || span_length(columns) == 0)
            continue;
        const uint8_t *over = image_row(&op->picture, y - op->y);
        WITH_CHANNELS(channels, composite_row,
                      over + pixel_offset(columns.first - op->x, top.channels),
                      out + pixel_offset(columns.first, channels), span_length(columns));
    }
}

RECOMPILED_FOR_AVX2 static void run_composite_avx2(const Pass *pass, const Band *band)
{
    run_composite(pass, band);
}

void describe_composite(Pass *pass)
{
    pass->run = pass->isa == CPU_AVX2 ? run_composite_avx2 : run_composite;
    pass->cost = 0.2;
}
