#include "cpu/ops/border.h"

#include <string.h>

#include "ops/coordinates.h"

/* The columns may lie outside the row. */
static void copy_columns(uint8_t *out, const uint8_t *row, int width, int pixel_bytes, Span columns,
                         Border border)
{
    for (int x = columns.first; x < columns.end; x++, out += pixel_bytes)
        memcpy(out, row + pixel_offset(border_index(border, x, width), pixel_bytes),
               (size_t)pixel_bytes);
}

void extend_row(void *row, int width, size_t pixel_bytes, int margin, Border border)
{
    uint8_t *pixels = row;
    int bytes = (int)pixel_bytes;
    copy_columns(pixels - pixel_offset(margin, bytes), pixels, width, bytes, (Span){-margin, 0},
                 border);
    copy_columns(pixels + pixel_offset(width, bytes), pixels, width, bytes,
                 (Span){width, width + margin}, border);
}

void gather_row(uint8_t *out, const uint8_t *row, Shape shape, Span columns, Border border)
{
    const int channels = shape.channels;
    Span inside = overlap(columns.first, span_length(columns), shape.width);
    copy_columns(out, row, shape.width, channels, (Span){columns.first, inside.first}, border);
    memcpy(out + pixel_offset(inside.first - columns.first, channels),
           row + pixel_offset(inside.first, channels),
           (size_t)pixel_offset(span_length(inside), channels));
    copy_columns(out + pixel_offset(inside.end - columns.first, channels), row, shape.width,
                 channels, (Span){inside.end, columns.end}, border);
}
