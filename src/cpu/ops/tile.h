/* Stencils and medians read a small rectangle around each pixel. They work on tiles: a stretch of
 * one output row, for which all the input is copied out with its border filled in. So their loops
 * need no test for an edge. */
#pragma once

#include "cpu/ops/ops.h"

enum {
    MAX_TILE_SIDE = 15,
    TILE_SAMPLES = 960, /* whole pixels of any kind, and whole vectors */
    TILE_STRIDE = 1088, /* with the margins */
};

typedef struct {
    /* The rectangle of output sample i has its corner at rows[0][i]. */
    _Alignas(64) uint8_t rows[MAX_TILE_SIDE][TILE_STRIDE];
    int width, height; /* of the rectangle */
    int channels;
    int count; /* of output samples; all TILE_SAMPLES may be computed, to no effect */
} Tile;

static inline const uint8_t *tile_samples(const Tile *tile, int column, int row)
{
    return tile->rows[row] + pixel_offset(column, tile->channels);
}

typedef void TileFilter(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out);

/* Runs a band of a stencil or a median. `opaque`, unless it is NULL, filters the tiles that have no
 * alpha or whose alpha is 255 throughout. `general` filters the others. */
void filter_tiles(const Pass *pass, const Band *band, TileFilter *general, TileFilter *opaque);

/* The plain C filters. A twin calls them for the tiles that it cannot do. */
TileFilter filter_stencil_tile, filter_median_tile;
