/* What the decoder's passes know of one scan, and hand to one another. */
#pragma once

#include "jpeg/huffman.cuh"
#include "scan.cuh"

constexpr int MAX_SCAN_JOBS = LANE_MAX_TASKS * MAX_PROGRESSIVE_SCANS;

/* The bits of an MCU that repeats its neighbour: a DC difference of 0 and an end of block, for
 * each block. In a DC scan, ends of block have no bits. See blank.cuh. */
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

/* In the order in which a batch's scans are listed, so that each pass takes a run of them. */
enum ScanKind : uint8_t {
    SCAN_SEQUENTIAL,
    SCAN_FIRST_DC,
    SCAN_FIRST_AC,
    SCAN_DC_REFINEMENT, /* one plain bit for each block */
    SCAN_AC_REFINEMENT,
};

/* Where a block's bits start in a progressive AC scan. One within a run of ends of band has no
 * symbols, and in a first scan no position either. */
struct BlockStart {
    uint32_t has_symbols : 1, position : 31;
};

/* A block's AC coefficients that are not 0, with a bit for each in zigzag order. */
using History = unsigned long long;

struct ScanJob {
    const uint8_t *coded; /* aligned to 16 bytes, so the data starts at `coded_begin` */
    uint32_t coded_begin, coded_end;
    ScanKind kind;
    uint8_t end_marker;
    uint8_t first, last, low_bit; /* as in ProgressiveScan */
    uint8_t last_dc_table;
    Huffman huffman;
    uint32_t mcu_count, mcus_across, mcus_in_interval, interval_count;
    uint32_t blocks_in_mcu, block_count;
    uint32_t luma_blocks; /* those of the scan's first component in an MCU */
    /* After this many blocks the choice of tables repeats. It is 1 where all share them, since the
     * place in the MCU could then never be told from the bits. */
    uint32_t table_period;
    BlankCycle blank;
    uint32_t *declined;

    /* From unstuff.cu */
    uint32_t marker_at; /* the first that is no restart marker */
    uint32_t bit_count; /* 0: the scan is of no use, and declined */
    uint32_t *stream;
    uint32_t *interval_ends;

    /* From sync.cuh and index.cuh */
    Subsequence *subsequences;
    uint32_t *block_ends;
    uint32_t blocks_found;

    /* From dc.cu */
    BlockHead *heads;

    /* Of a progressive AC scan, from first_scans.cu or refine.cu */
    BlockStart *starts;
    History *histories; /* the component's; NULL if it is never refined */
    struct Part *parts;
    uint32_t part_count;
};

/* Some of a batch's scans. */
struct ScanJobs {
    Staged<ScanJob> at;
    int count;

    ScanJob *begin() const
    {
        return at.host;
    }

    ScanJob *end() const
    {
        return at.host + count;
    }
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

/* Whether an earlier pass has declined the picture. All threads of the block get one answer. */
DEVICE bool is_declined(const ScanJob &job)
{
    return __syncthreads_or(static_cast<int>(*job.declined));
}

/* The table for the DC difference of the block at `place` in the MCU. */
PORTABLE uint32_t dc_table_at(const ScanJob &job, uint32_t place)
{
    uint32_t component = place < job.luma_blocks ? 0 : place - job.luma_blocks + 1;
    return component < job.last_dc_table ? component : job.last_dc_table;
}

DEVICE uint32_t interval_start(const ScanJob &job, uint32_t interval)
{
    return interval ? job.interval_ends[interval - 1] : 0;
}

/* The blocks up to the end of a restart interval. */
DEVICE uint32_t blocks_through(const ScanJob &job, uint32_t interval)
{
    return min((interval + 1) * job.mcus_in_interval, job.mcu_count) * job.blocks_in_mcu;
}

/* Whether the interval's last block ends in its last byte. */
DEVICE bool ends_interval(const ScanJob &job, uint32_t interval, uint32_t position)
{
    return job.interval_ends[interval] - position < 8;
}

/* Lays out a launch with `tiles_of(job)` thread blocks for each scan. False: no room. */
bool scan_params(Recorder *recorder, ScanJobs jobs, uint32_t (*tiles_of)(const ScanJob &),
                 ScanParams *params);

/* Each takes the memory that it fills, and records its launches. False: no room. */
bool unstuff_record(Recorder *recorder, ScanJobs jobs);
bool sequential_scans_record(Recorder *recorder, ScanJobs sequential);
bool first_scans_record(Recorder *recorder, ScanJobs first_dc_and_ac);
bool dc_record(Recorder *recorder, ScanJobs jobs); /* sequential and first DC scans */
bool refine_record(Recorder *recorder, ScanJobs of_one_round);

/* `codes` are the job's, on the host. */
BlankCycle blank_cycle(const HuffmanSpec *codes, const ScanJob &job);
