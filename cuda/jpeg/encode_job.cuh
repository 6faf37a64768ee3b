/* What the encoder's passes know of one picture. */
#pragma once

#include "jpeg/encode.cuh"
#include "jpeg/huffman.cuh"
#include "scan.cuh"

/* A tile has a block for each thread. Its first MCU belongs to the tile before, and is only there
 * to predict DC values. */
constexpr int TILE_BLOCKS = 192;

/* A block takes at most 22 bits for DC and 26 for each AC value. */
constexpr size_t SLOT_WORDS = TILE_BLOCKS * (22 + 63 * 26) / 32;

/* The value is the number of blocks in an MCU. */
enum Layout { LAYOUT_GRAY = 1, LAYOUT_444 = 3, LAYOUT_420 = 6 };

/* For luma or for chroma. */
struct CodingTables {
    /* A codeword's bits, then 8 bits with its length. */
    uint32_t dc[16], ac[256];
    /* Rounds a division by 8 times the quantiser. In zigzag order. */
    struct alignas(8) Divisor {
        uint32_t half, reciprocal;
    } divisors[BLOCK_SIZE];
};

struct alignas(16) EncodeTables {
    CodingTables luma, chroma;
};

struct EncodeJob {
    Image in;
    Layout layout;
    int mcus_across, mcu_count;
    uint32_t tile_count;
    const EncodeTables *tables;
    CodedSpan *span;
};

struct EncodeParams {
    const EncodeJob *jobs;
    TileMap map;
    uint32_t *slots;     /* SLOT_WORDS for each tile of the batch, most significant bit first */
    uint32_t *slot_bits; /* how many bits each holds */
};

PORTABLE int mcus_in_tile(Layout layout)
{
    return TILE_BLOCKS / layout - 1;
}

/* False: no room. */
bool pack_record(Batch *batch, const EncodeParams &params);
bool stuff_record(Batch *batch, const EncodeParams &params, uint8_t *coded, size_t capacity);
