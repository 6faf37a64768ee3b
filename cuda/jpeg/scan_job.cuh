/* What the decoder's passes know of one scan, and hand to one another. */
#pragma once

#include "jpeg/huffman.cuh"
#include "scan.cuh"

constexpr int MAX_BLOCKS_IN_MCU = 6;

/* The bits of an MCU that repeats its neighbour: a DC difference of 0 and an end of block, for
 * each block. See blank.cuh. */
struct BlankCycle {
    static constexpr int MAX_LENGTH = 64;
    uint32_t length;                                  /* 0: there is none, or it is too long */
    uint8_t symbol_starts[2 * MAX_BLOCKS_IN_MCU + 1]; /* the last is `length` */
    uint32_t stream[2 * MAX_LENGTH / 32 + 1];         /* the cycle over and over */
};

/* A piece of the stream that one thread skims. States are packed as in skim.cuh. */
struct alignas(8) Subsequence {
    uint16_t entry, exit;
    uint32_t blocks_ended;
};

struct alignas(8) BlockHead {
    uint32_t ac_start;
    /* The low 16 bits of the component's differences since the scan began, restarts or not. */
    uint32_t dc_sum;
};

struct ScanJob {
    const uint8_t *coded; /* aligned to 16 bytes, so the data starts at `coded_begin` */
    uint32_t coded_begin, coded_end;
    Huffman huffman;
    uint32_t mcu_count, mcus_across, mcus_in_interval, interval_count;
    uint32_t blocks_in_mcu, luma_blocks, block_count;
    /* After this many blocks the choice of tables repeats. It is 1 where all share them, since the
     * place in the MCU could then never be told from the bits. */
    uint32_t table_period;
    BlankCycle blank;
    uint32_t *declined;

    /* From unstuff.cu */
    uint32_t marker_at; /* the first that is no restart marker */
    uint32_t bit_count; /* 0: the scan is of no use */
    uint32_t *stream;
    uint32_t *interval_ends;

    /* From sync.cu */
    Subsequence *subsequences;
    uint32_t *block_ends;
    uint32_t blocks_found;

    /* From dc.cu */
    BlockHead *heads;
};

struct ScanParams {
    ScanJob *jobs;
    TileMap map;
    Link *links; /* one for each thread block */
};

/* The links of this tile's picture. */
DEVICE Link *picture_links(const ScanParams &params, Tile tile)
{
    return params.links + (blockIdx.x - tile.index);
}

/* Whether every block has been found, so that the later passes may follow their positions. */
DEVICE bool is_indexed(const ScanJob &job)
{
    return job.blocks_found >= job.block_count;
}

/* Lays out a launch with `tiles_of(job)` thread blocks for each scan. False: no room. */
bool scan_params(Recorder *recorder, Staged<ScanJob> jobs, int count,
                 uint32_t (*tiles_of)(const ScanJob &), ScanParams *params);

/* Each takes the memory that it fills, and records its launches. False: no room. */
bool unstuff_record(Recorder *recorder, Staged<ScanJob> jobs, int count);
bool sync_record(Recorder *recorder, Staged<ScanJob> jobs, int count);
bool dc_record(Recorder *recorder, Staged<ScanJob> jobs, int count);

BlankCycle blank_cycle(const JpegScan *scan, const ScanJob &job);
