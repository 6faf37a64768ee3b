/* What the encoder's passes know of one picture. */
#pragma once

#include "encode_work.cuh"
#include "jpeg/bit_writer.cuh"
#include "jpeg/dct.cuh"
#include "scan.cuh"

/* A tile has a block for each thread. Its first MCU belongs to the tile before, and is only there
 * to predict DC values. */
constexpr int TILE_BLOCKS = 192;

/* A block takes at most 22 bits for DC and 26 for each AC value. */
constexpr int MAX_BLOCK_BITS = 22 + 63 * 26;
constexpr size_t SLOT_WORDS = TILE_BLOCKS * MAX_BLOCK_BITS / 32;

/* The value is the number of blocks in an MCU. */
enum Layout { LAYOUT_GRAY = 1, LAYOUT_444 = 3, LAYOUT_420 = 6 };

/* For luma or for chroma. */
struct CodingTables {
    uint32_t dc[16], ac[256]; /* from make_code */
    /* Just over 2^32 divided by 8 times the quantiser, column by column. */
    alignas(16) int32_t reciprocals[BLOCK_SIDE][BLOCK_SIDE];
};

struct EncodeTables {
    CodingTables of_kind[2]; /* luma, then chroma */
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

/* The layout and the counts alone. */
EncodeJob encode_lay_out(Shape shape, bool subsample);

/* False: no room. */
bool encode_stage_job(Recorder *recorder, const EncodeWork &work, EncodeJob *job);
bool pack_record(Recorder *recorder, const EncodeParams &params);
bool stuff_record(Recorder *recorder, const EncodeParams &params, const uint32_t *tile_counts,
                  int count, const CodedRun &run);
