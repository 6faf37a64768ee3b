/* Finds the blocks in one round of AC refinement scans, and checks the scans.
 *
 * Warps walk a scan's restart intervals side by side, or else its parts, from the anchors that
 * anchor.cu finds. An anchor is only likely. The first part starts right, and each walk that
 * arrives exactly at the next anchor proves that one. The few parts with a false anchor are walked
 * again. Last, the coefficients that the round has added go into the histories, for the next round.
 */
#include "jpeg/walk.cuh"

namespace {

constexpr uint32_t HISTORY_THREADS = 128;

/* Shorter parts end a batch sooner, but each costs a search. A round is cut into about this many,
 * unless they would be shorter than that. */
constexpr size_t PARTS_IN_ROUND = 192, MIN_PART_BYTES = 8192;

constexpr uint32_t MAX_INTERVAL_WALKERS = 512;

DEVICE void check_arrival(const ScanJob &job, uint32_t interval, Place place)
{
    if (place.position == LOST || place.run || !ends_interval(job, interval, place.position))
        *job.declined = 1;
}

/* The next part that has an anchor, or the number of parts. */
DEVICE uint32_t next_anchored(const ScanJob &job, uint32_t part)
{
    do
        part++;
    while (part < job.part_count && !job.parts[part].anchor.block);
    return part;
}

DEVICE Place walk_part(const ScanJob &job, Walker &walker, uint32_t part, Place from)
{
    uint32_t next = next_anchored(job, part);
    uint32_t end_block = next < job.part_count ? job.parts[next].anchor.block : job.block_count;
    return walk(job, walker, from, end_block, job.bit_count);
}

uint32_t walkers_of(const ScanJob &job)
{
    return job.part_count ? job.part_count : min_size(job.interval_count, MAX_INTERVAL_WALKERS);
}

__global__ void __launch_bounds__(WARP) walk_scans(ScanParams params)
{
    __shared__ Walker walker;
    Tile tile = this_tile(params.map);
    const ScanJob job = params.jobs[tile.picture]; /* a copy, which stays in registers */
    if (is_declined(job) || (job.part_count && tile.index && !job.parts[tile.index].anchor.block))
        return;
    prepare_walker(job, walker);
    if (job.part_count) {
        Part &part = job.parts[tile.index];
        Place arrival = walk_part(job, walker, tile.index, part.anchor);
        if (threadIdx.x == 0)
            part.arrival = arrival;
        return;
    }
    for (uint32_t i = tile.index; i < job.interval_count; i += MAX_INTERVAL_WALKERS) {
        Place from = {i * job.mcus_in_interval, interval_start(job, i), 0};
        check_arrival(job, i,
                      walk(job, walker, from, blocks_through(job, i), job.interval_ends[i]));
    }
}

DEVICE bool is_same_place(Place a, Place b)
{
    return a.position == b.position && a.run == b.run;
}

/* One warp to a scan. */
__global__ void __launch_bounds__(WARP) mend_parts(ScanParams params)
{
    __shared__ Walker walker;
    __shared__ Place anchors[MAX_PARTS], arrivals[MAX_PARTS];
    const ScanJob &job = params.jobs[blockIdx.x];
    if (is_declined(job) || !job.part_count)
        return;
    for (uint32_t part = threadIdx.x; part < job.part_count; part += WARP) {
        anchors[part] = job.parts[part].anchor;
        arrivals[part] = job.parts[part].arrival;
    }
    prepare_walker(job, walker);
    Place place = arrivals[0];
    for (uint32_t part = 1; part < job.part_count; part++)
        if (anchors[part].block)
            place = is_same_place(place, anchors[part]) ? arrivals[part]
                                                        : walk_part(job, walker, part, place);
    check_arrival(job, 0, place);
}

__global__ void __launch_bounds__(HISTORY_THREADS) extend_histories(ScanParams params)
{
    __shared__ Steps table;
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    block_copy(&table, job.huffman.tables);
    uint32_t block = tile.index * HISTORY_THREADS + threadIdx.x;
    if (is_declined(job) || block >= job.block_count || !job.starts[block].has_symbols)
        return;
    /* Another scan of the round may be adding to another band. */
    History *history = &job.histories[block];
    History band = in_band(job, *history);
    atomicOr(history,
             read_refinement(job, &table, job.starts[block], band, [](uint32_t, bool) {}).added);
}

uint32_t history_tiles(const ScanJob &job)
{
    return job.low_bit ? (job.block_count + HISTORY_THREADS - 1) / HISTORY_THREADS : 0;
}

/* False: no room. */
bool cut_into_parts(Recorder *recorder, ScanJobs jobs)
{
    size_t bytes = 0;
    for (const ScanJob &job : jobs)
        bytes += job.coded_end;
    size_t part_bytes = max_size(bytes / PARTS_IN_ROUND, MIN_PART_BYTES);
    for (ScanJob &job : jobs) {
        size_t count = min_size(job.coded_end / part_bytes, MAX_PARTS);
        if (job.interval_count > 1 || count < 2)
            continue;
        job.part_count = static_cast<uint32_t>(count);
        job.parts = recorder_stage<Part>(recorder, count).device;
        if (!job.parts)
            return false;
    }
    return true;
}

} // namespace

bool refine_record(Recorder *recorder, ScanJobs of_one_round)
{
    ScanJobs jobs = of_one_round;
    if (!cut_into_parts(recorder, jobs))
        return false;
    uint32_t menders = 0;
    for (ScanJob &job : jobs) {
        job.starts = recorder_take<BlockStart>(recorder, job.block_count);
        menders = job.part_count ? jobs.count : menders;
    }
    ScanParams walks, blocks;
    return (!menders || anchor_record(recorder, jobs)) &&
           scan_params(recorder, jobs, walkers_of, &walks) &&
           scan_params(recorder, jobs, history_tiles, &blocks) &&
           recorder_launch_long(recorder, walk_scans, {walks.map.blocks, WARP}, walks) &&
           recorder_launch_long(recorder, mend_parts, {menders, WARP}, walks) &&
           recorder_launch(recorder, extend_histories, {blocks.map.blocks, HISTORY_THREADS},
                           blocks);
}
