/* Parses a tile on the CPU, by the rules of runs.h. */
#pragma once

#include "codec/png/runs.h"

typedef struct {
    const uint8_t *data;
    int size;
    Mask runs[TILE_PIECES + 1];
} ParsedTile;

/* Two sets, so that equal bytes wait less for each other. */
typedef struct {
    uint32_t sets[2][SYMBOL_COUNT];
} SymbolCounts;

static inline uint32_t count_of(const SymbolCounts *counts, int symbol)
{
    return counts->sets[0][symbol] + counts->sets[1][symbol];
}

/* `data` is not empty, and is borrowed. */
void tile_parse(Bytes data, ParsedTile *tile);
/* Adds the piece's literals, and the matches of the runs that start in it. */
void tile_count_piece(const ParsedTile *tile, int piece, SymbolCounts *counts);
