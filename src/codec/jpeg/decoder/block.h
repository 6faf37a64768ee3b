/* The coefficients of a block, and the blocks of an MCU, as the decoder lays them out. */
#pragma once

#include "codec/jpeg/dct.h"
#include "codec/jpeg/jpeg_scan.h"

/* The Huffman decoder can put a coefficient anywhere at no cost. So the block is laid out as the
 * transform's multiplications want it: rows interleaved in pairs, and both rows and columns in this
 * order. */
static const int PAIRED_FREQUENCIES[BLOCK_SIDE] = {0, 4, 2, 6, 1, 3, 5, 7};

typedef struct {
    int16_t at[BLOCK_SIZE];
} Block;

static inline int block_place(int row, int column)
{
    static const int rank[BLOCK_SIDE] = {0, 4, 2, 5, 1, 6, 3, 7};
    return rank[row] / 2 * 2 * BLOCK_SIDE + 2 * rank[column] + rank[row] % 2;
}

static inline int block_place_of_zigzag(int zigzag)
{
    int index = natural_index(zigzag);
    return block_place(index / BLOCK_SIDE, index % BLOCK_SIDE);
}

/* A set of a block's coefficients. The first in zigzag order has the highest bit, as it would in
 * the coded data. */
typedef uint64_t CoefficientSet;

static inline int coefficient_bit(int zigzag)
{
    return BLOCK_SIZE - 1 - zigzag;
}

/* MCUs lie one after another. Each has its luma blocks, row by row, and then one for each chroma.
 */
typedef struct {
    int across, down;
    int luma_blocks, blocks;
} McuGrid;

static inline McuGrid mcu_grid(const JpegScan *scan)
{
    int luma_blocks = scan->h_factor * scan->v_factor;
    return (McuGrid){.across = ceil_div(scan->width, BLOCK_SIDE * scan->h_factor),
                     .down = ceil_div(scan->height, BLOCK_SIDE * scan->v_factor),
                     .luma_blocks = luma_blocks,
                     .blocks = luma_blocks + scan->components - 1};
}

/* Of the component in its MCU. */
static inline int first_block_of(McuGrid grid, int component)
{
    return component ? grid.luma_blocks + component - 1 : 0;
}

static inline int component_of_block(McuGrid grid, int block)
{
    return max_int(block - grid.luma_blocks + 1, 0);
}
