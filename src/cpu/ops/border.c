/* Rows that continue past the edges of their picture. */
#include <string.h>

#include "cpu/ops/tile.h"
#include "ops/coordinates.h"

_Static_assert(MAX_TILE_SIDE >= (int)MAX_STENCIL_SIZE && MAX_TILE_SIDE >= (int)MAX_MEDIAN_SIZE,
               "a tile holds every rectangle");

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

static void gather_row(uint8_t *out, const uint8_t *row, Shape shape, Span columns, Border border)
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

void filter_tiles(const Pass *pass, const Band *band, TileFilter *filter)
{
    const Op *op = pass->op;
    const Shape shape = pass->in;
    const int stretch = TILE_SAMPLES / shape.channels;
    const Border border = op->kind == OP_MEDIAN ? BORDER_CLAMP : BORDER_REFLECT;
    Tile tile = {.width = op->kind == OP_MEDIAN ? op->median.size : op->stencil.width,
                 .height = 2 * pass->halo + 1,
                 .channels = shape.channels};
    _Alignas(64) uint8_t filtered[TILE_SAMPLES];

    for (int y = band->rows.first; y < band->rows.end; y++) {
        for (int x = 0; x < shape.width; x += stretch) {
            int pixels = min_int(stretch, shape.width - x);
            Span columns = {x - tile.width / 2, x + pixels + tile.width / 2};
            for (int k = 0; k < tile.height; k++) {
                int row = border_index(border, y - pass->halo + k, shape.height);
                gather_row(tile.rows[k], window_row(&band->in, row), shape, columns, border);
            }
            tile.count = pixels * shape.channels;
            filter(op, &tile, filtered);
            memcpy(band_row(band, y) + pixel_offset(x, shape.channels), filtered,
                   (size_t)tile.count);
        }
    }
}
