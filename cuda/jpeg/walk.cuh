/* One warp walks through a refinement scan from a known place, and notes where each block starts.
 *
 * Each symbol's position depends on the one before, so one lane has to follow them. The other lanes
 * make that short. They decode a step at every bit of a window, and list the corrections of a group
 * of blocks. A symbol then costs two loads from shared memory. */
#pragma once

#include "jpeg/refinement.cuh"

constexpr uint32_t WINDOW_BITS = 32 * WARP;
/* A symbol that starts in the window ends within this many bits of it, with its corrections. */
constexpr uint32_t WINDOW_SLACK = 96;

/* Stands for the steps beyond the window, and for those that the table leaves out. */
constexpr uint32_t PAUSE_STEP = 126 << 9;

/* Where a walk ends up that meets damage, or began at a false anchor. */
constexpr uint32_t LOST = UINT32_MAX;

struct Walker {
    Steps table;
    alignas(16) uint16_t steps[WINDOW_BITS + WINDOW_SLACK];
    uint32_t starts[WARP]; /* LOST for a block without symbols */
    /* A step that ends a block is looked up before it is known to, and so reaches two lists on. */
    Corrections group[WARP + 2];
};

/* The leading lane's state within a group. */
struct Cursor {
    uint32_t block;
    uint32_t position; /* less the block's correction bits so far */
    uint32_t corrections;
    int zero; /* that the block's latest symbol got to; -1 at its start */
};

DEVICE void prepare_walker(const ScanJob &job, Walker &walker)
{
    block_copy(&walker.table, job.huffman.tables);
    for (uint32_t i = threadIdx.x; i < WINDOW_SLACK; i += WARP)
        walker.steps[WINDOW_BITS + i] = PAUSE_STEP;
    __syncwarp();
}

/* Moves the window to the word that holds `position`, and returns where it starts. */
DEVICE uint32_t fill_window(const uint32_t *stream, uint32_t position, uint32_t end, Walker &walker)
{
    uint32_t start = position & ~31U, own = start + 32 * threadIdx.x;
    BitReader reader = reader_at(stream, own);
    prefetch_bits(stream, min(own + WINDOW_BITS + 32, end));
    uint32_t pairs[16] = {};
#pragma unroll
    for (int bit = 0; bit < 32; bit++) {
        uint32_t step =
            listed_step(&walker.table, __funnelshift_l(reader.next, reader.current, bit));
        pairs[bit / 2] |= (step ? step : PAUSE_STEP) << 16 * (bit % 2);
    }
    __syncwarp();
    auto *to = reinterpret_cast<uint4 *>(walker.steps + size_t{32} * threadIdx.x);
#pragma unroll
    for (size_t i = 0; i < 4; i++)
        to[i] = {pairs[4 * i], pairs[4 * i + 1], pairs[4 * i + 2], pairs[4 * i + 3]};
    __syncwarp();
    return start;
}

/* Takes symbols until one ends the block or cannot be followed, and returns that. Positions count
 * from the window's start. The walk's speed is that of this loop. */
DEVICE uint32_t follow_block(const Walker &walker, int last_zero, Cursor &cursor, uint32_t &last_at)
{
    const SharedAddress first = shared_address(walker.group[cursor.block].before_zero);
    SharedAddress entry = first + cursor.zero;
    uint32_t step = 0;
    do {
        last_at = cursor.position + cursor.corrections;
        step = walker.steps[last_at];
        entry += step_advance(step);
        cursor.corrections = load_shared<uint8_t>(entry);
        cursor.position += step_bits(step);
    } while (entry < first + last_zero);
    cursor.zero = static_cast<int>(entry - first);
    return step;
}

/* Takes back a step that the window lacks, and fills it in if it lies there. */
DEVICE void pause(const ScanJob &job, Walker &walker, uint32_t window, uint32_t at, Cursor &cursor)
{
    cursor.zero -= static_cast<int>(step_advance(PAUSE_STEP));
    cursor.corrections = at - cursor.position;
    if (at < WINDOW_BITS)
        walker.steps[at] = static_cast<uint16_t>(
            search_step(job.huffman.codes, bits_at(job.stream, window + at), MAX_CODE_BITS));
}

/* Follows symbols to the end of the group or of the window. False: they are damaged. */
DEVICE bool follow_symbols(const ScanJob &job, Walker &walker, uint32_t window, uint32_t count,
                           Cursor &cursor)
{
    const uint32_t *stream = job.stream;
    const int width = band_width(job);
    cursor.position -= window;
    while (cursor.block < count && cursor.position + cursor.corrections < WINDOW_BITS) {
        const Corrections::Head head = walker.group[cursor.block].head;
        if (cursor.zero < 0)
            walker.starts[cursor.block] = window + cursor.position;
        uint32_t at = 0, step = follow_block(walker, head.last_zero, cursor, at);
        if (step - step_bits(step) == make_step(0, 0, BLOCK_SIZE) ||
            fills_band(width, head, cursor.zero)) {
            cursor = {cursor.block + 1, cursor.position + head.count, 0, -1};
        } else if (is_end_of_band(step)) {
            uint32_t next = cursor.block + step_run(step, bits_at(stream, window + at));
            uint32_t passed =
                walker.group[min(next, count)].head.in_earlier_blocks - head.in_earlier_blocks;
            cursor = {next, cursor.position + passed, 0, -1};
        } else if (step == PAUSE_STEP) {
            pause(job, walker, window, at, cursor);
        } else {
            return false;
        }
    }
    cursor.position += window;
    return true;
}

/* Has the leading lane follow a group's symbols, and moves the window on as it needs. All lanes get
 * the cursor's block and position at the end. False: the symbols are damaged, or pass `end`. */
DEVICE bool follow_group(const ScanJob &job, Walker &walker, uint32_t &window, uint32_t count,
                         uint32_t end, Cursor &cursor)
{
    for (;;) {
        if (threadIdx.x == 0 && !follow_symbols(job, walker, window, count, cursor))
            cursor = {0, LOST, 0, -1};
        __syncwarp();
        uint32_t position = __shfl_sync(WHOLE_WARP, cursor.position + cursor.corrections, 0);
        cursor.block = __shfl_sync(WHOLE_WARP, cursor.block, 0);
        if (position > end)
            return false;
        if (cursor.block >= count) {
            cursor.position = position;
            return true;
        }
        window = fill_window(job.stream, position, end, walker);
    }
}

/* Where the lane's block starts. One within a run lies before the place where the symbols resume,
 * by the correction bits between them. `ahead` has those from the block to the group's end. */
DEVICE BlockStart find_start(const Walker &walker, uint32_t ahead, uint32_t group_end)
{
    uint32_t own = walker.starts[threadIdx.x];
    uint32_t from_here = __ballot_sync(WHOLE_WARP, own != LOST) >> threadIdx.x;
    uint32_t resumed =
        __shfl_sync(WHOLE_WARP, own + ahead, threadIdx.x + __ffs(static_cast<int>(from_here)) - 1);
    return {from_here & 1, (from_here ? resumed : group_end) - ahead};
}

/* Walks up to block `end_block`, through bits that end at `end`. */
DEVICE Place walk(const ScanJob &job, Walker &walker, Place place, uint32_t end_block, uint32_t end)
{
    const uint32_t lane = threadIdx.x;
    const History *histories = job.histories;
    auto history_at = [=](uint32_t block) {
        return block < end_block ? __ldg(histories + block) : 0;
    };
    if (place.position > end)
        return {end_block, LOST, 0};
    uint32_t window = fill_window(job.stream, place.position, end, walker);
    for (History next = history_at(place.block + lane); place.block < end_block;) {
        History band = in_band(job, next);
        next = history_at(place.block + WARP + lane);
        uint32_t count = min(end_block - place.block, uint32_t{WARP});
        uint32_t own = __popcll(band), before = warp_scan(own) - own;
        uint32_t total = __shfl_sync(WHOLE_WARP, before + own, WARP - 1);
        uint32_t in_run = __shfl_sync(WHOLE_WARP, before, place.run);
        if (place.run < count)
            list_corrections(band_width(job), band, before, walker.group[lane]);
        if (lane == 0)
            walker.group[WARP].head.in_earlier_blocks = static_cast<uint16_t>(total);
        walker.starts[lane] = LOST;
        __syncwarp();

        Cursor cursor = {place.run, place.position + (place.run < count ? in_run : total), 0, -1};
        if (!follow_group(job, walker, window, count, end, cursor))
            return {end_block, LOST, 0};
        BlockStart start = find_start(walker, total - before, cursor.position);
        if (lane < count)
            job.starts[place.block + lane] = start;
        place = {place.block + count, cursor.position, cursor.block - count};
    }
    return place;
}
