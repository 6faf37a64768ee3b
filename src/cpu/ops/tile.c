#include "cpu/ops/tile.h"

#include <string.h>

#include "cpu/ops/border.h"
#include "ops/coordinates.h"

_Static_assert(MAX_TILE_SIDE >= (int)MAX_STENCIL_SIZE && MAX_TILE_SIDE >= (int)MAX_MEDIAN_SIZE,
               "a tile holds every rectangle");

static bool is_opaque(const Tile *tile)
{
    if (!has_alpha(tile->channels))
        return true;
    const int count = tile->count + (tile->width - 1) * tile->channels;
    uint8_t common[TILE_STRIDE];
    memset(common, 0xFF, sizeof common);
    for (int row = 0; row < tile->height; row++)
        for (int i = 0; i < count; i++)
            common[i] &= tile->rows[row][i];
    uint8_t alpha = 0xFF;
    for (int i = tile->channels - 1; i < count; i += tile->channels)
        alpha &= common[i];
    return alpha == 0xFF;
}

static void filter_tile(const Pass *pass, const Tile *tile, TileFilter *general, TileFilter *opaque,
                        uint8_t *out)
{
    _Alignas(64) uint8_t filtered[TILE_SAMPLES];
    const bool ignores_alpha = opaque && is_opaque(tile);
    (ignores_alpha ? opaque : general)(pass, tile, filtered);
    if (ignores_alpha && has_alpha(tile->channels))
        for (int i = tile->channels - 1; i < tile->count; i += tile->channels)
            filtered[i] = 255;
    memcpy(out, filtered, (size_t)tile->count);
}

void filter_tiles(const Pass *pass, const Band *band, TileFilter *general, TileFilter *opaque)
{
    const Op *op = pass->op;
    const Shape shape = pass->in;
    const int stretch = TILE_SAMPLES / shape.channels;
    const Border border = op->kind == OP_MEDIAN ? BORDER_CLAMP : BORDER_REFLECT;
    Tile tile = {.width = op->kind == OP_MEDIAN ? op->median.size : op->stencil.width,
                 .height = 2 * pass->halo + 1,
                 .channels = shape.channels};

    for (int y = band->rows.first; y < band->rows.end; y++) {
        for (int x = 0; x < shape.width; x += stretch) {
            int pixels = min_int(stretch, shape.width - x);
            Span columns = {x - tile.width / 2, x + pixels + tile.width / 2};
            for (int k = 0; k < tile.height; k++) {
                int row = border_index(border, y - pass->halo + k, shape.height);
                gather_row(tile.rows[k], window_row(&band->in, row), shape, columns, border);
            }
            tile.count = pixels * shape.channels;
            filter_tile(pass, &tile, general, opaque,
                        band_row(band, y) + pixel_offset(x, shape.channels));
        }
    }
}
