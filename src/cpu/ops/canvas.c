/* Cropping and padding. */
#include <string.h>

#include "cpu/ops/ops.h"

ALWAYS_INLINE void fill_pixels(int channels, const uint8_t *restrict fill, uint8_t *restrict row,
                               Span columns)
{
    for (int x = columns.first; x < columns.end; x++)
        for (int c = 0; c < channels; c++)
            row[pixel_offset(x, channels) + c] = fill[c];
}

static void run_canvas(const Pass *pass, const Band *band)
{
    const CanvasOp *op = &pass->op->canvas;
    const int channels = pass->out.channels;
    Span columns = overlap(op->x, pass->in.width, pass->out.width);
    Span rows = overlap(op->y, pass->in.height, pass->out.height);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        uint8_t *out = band_row(band, y);
        Span copied = span_holds(rows, y) ? columns : (Span){0, 0};
        WITH_CHANNELS(channels, fill_pixels, op->fill, out, (Span){0, copied.first});
        WITH_CHANNELS(channels, fill_pixels, op->fill, out, (Span){copied.end, pass->out.width});
        if (span_length(copied) > 0)
            memcpy(out + pixel_offset(copied.first, channels),
                   window_row(&band->in, y - op->y) + pixel_offset(copied.first - op->x, channels),
                   (size_t)pixel_offset(span_length(copied), channels));
    }
}

static Span reach_canvas(const Pass *pass, Span rows)
{
    return overlap(rows.first - pass->op->canvas.y, span_length(rows), pass->in.height);
}

void describe_canvas(Pass *pass)
{
    pass->run = run_canvas;
    pass->reach = reach_canvas;
    pass->cost = 0.05;
}
