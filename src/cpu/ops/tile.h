/* Serves the filters that read a small rectangle: a stretch of an output row at a time, with its
 * surroundings copied out, so that they meet no border and no end of a row. */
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

/* Runs a band of a stencil or a median. Where alpha is 255 throughout a tile it weighs nothing, so
 * `opaque`, unless NULL, takes such tiles as if they had no alpha, and those that have none. */
void filter_tiles(const Pass *pass, const Band *band, TileFilter *general, TileFilter *opaque);

/* Plain C, for the tiles that a twin leaves. */
TileFilter filter_stencil_tile, filter_median_tile;
