/* What the passes know of a picture and of each of its scans. */
#pragma once

#include "codec/jpeg/optimal_code.h"
#include "codec/jpeg/scan_script.h"
#include "jpeg/encode_job.cuh"

/* A thread takes one unit of a scan: an MCU if the scan has only DC values, and otherwise a block.
 */
constexpr uint32_t TILE_UNITS = 256;

/* A picture's scans share this much room for each block. Noise at quality 100 takes about half. */
constexpr size_t ROOM_A_BLOCK = 128;

constexpr int MAX_SCAN_TABLES = 4;
/* A DHT segment has its table's slot, how many words there are of each length, and the symbols. */
constexpr uint32_t DHT_SLOT_AT = MARKER_SIZE + LENGTH_SIZE;
constexpr uint32_t DHT_SYMBOLS_AT = DHT_SLOT_AT + 1 + MAX_CODE_BITS;
constexpr size_t HEADER_ROOM =
    MAX_SCAN_TABLES * (DHT_SYMBOLS_AT + OPTIMAL_SYMBOLS) + MAX_SCAN_HEADER;

/* A bit for each AC coefficient of a block, in zigzag order from the top bit down. */
using Mask = uint64_t;

/* A block's AC coefficients. The coarse ones are those that are not 0 without the bits that are
 * left for refining scans. Those scans need nothing but masks. */
struct BlockMasks {
    Mask coarse, negative;
    Mask low_bits[2]; /* of the magnitudes */
};

struct OptimalScan;

/* Blocks are numbered as the scans take them: MCU by MCU in a sequential picture, and component by
 * component in a progressive one, where dummy blocks have only DC values. */
struct OptimalPicture {
    EncodeJob frame;
    bool is_progressive;
    uint8_t shifts[2]; /* how many bits the first AC scans leave, of luma and of chroma */
    uint32_t luma_across, luma_count, block_count;
    OptimalScan *scans;
    int scan_count, table_count;

    int16_t *dc; /* MCU by MCU */
    Mask *coarse, *negative, *low_bits[2];
    /* The first coarse value of every block, then the second, and so on. A warp's accesses lie side
     * by side, and most of the array is never touched. */
    int16_t *values;
    uint32_t *tables; /* those of all its scans */
    uint32_t *room;

    /* From tables.cu */
    unsigned long long room_used; /* in bytes */
    uint32_t is_declined;
};

/* How a block of a progressive AC scan bears on the runs of empty blocks. */
enum : uint8_t {
    MARK_HAS_SYMBOLS = 0x80, /* it ends the run before it */
    MARK_JOINS_RUN = 0x40,   /* its last symbol does not reach the band's end */
    MARK_CORRECTIONS = 0x3f, /* how many correction bits follow that symbol */
};

struct OptimalScan {
    OptimalPicture *picture;
    ScanSpec spec;
    bool is_first, is_last; /* of its picture */
    uint32_t first_block, unit_count;
    int table_count;
    uint32_t *tables; /* OPTIMAL_SYMBOLS for each: first the counts, and then from make_code */
    uint8_t *marks;   /* these two for each block, in progressive AC scans alone */
    uint16_t *runs;   /* the length of the run that starts at the block, or 0 */
    uint8_t *header;  /* the DHT and SOS segments */

    /* From count.cu and tables.cu */
    unsigned long long plain_bits; /* those that no table codes */
    uint32_t header_size, size;    /* in bytes, without stuffing */
    uint32_t *words;               /* in the picture's room, most significant bit first */
};

struct OptimalParams {
    OptimalPicture *pictures;
    OptimalScan *scans;
    uint32_t scan_count;
    TileMap picture_tiles;        /* of TILE_BLOCKS */
    TileMap scan_tiles;           /* of TILE_UNITS */
    TileMap scan_groups;          /* of STUFF_WARPS stretches */
    Link *bit_links, *byte_links; /* for each of those tiles, and for each of those groups */
    CodedRun run;
};

PORTABLE int components_of(Layout layout)
{
    return layout == LAYOUT_GRAY ? 1 : 3;
}

/* In bytes. Each scan rounds its share up. */
PORTABLE size_t room_of(uint32_t block_count)
{
    return (size_t{block_count} + MAX_SCRIPT_SCANS) * ROOM_A_BLOCK;
}

/* A scan is stuffed by this many thread blocks, which share its bytes evenly. */
PORTABLE uint32_t groups_of(uint32_t unit_count)
{
    constexpr uint32_t GROUP_UNITS = 16 * TILE_UNITS;
    return (unit_count + GROUP_UNITS - 1) / GROUP_UNITS;
}

/* False: no room. */
bool optimal_transform_record(Recorder *recorder, const OptimalParams &params);
bool optimal_count_record(Recorder *recorder, const OptimalParams &params);
bool optimal_tables_record(Recorder *recorder, const OptimalParams &params);
bool optimal_pack_record(Recorder *recorder, const OptimalParams &params);
bool optimal_stuff_record(Recorder *recorder, const OptimalParams &params);
