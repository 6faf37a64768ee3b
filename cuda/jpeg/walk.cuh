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
    uint32_t bases[WARP];
    /* A step that ends a block is looked up before it is known to, and so reaches two lists on. */
    Corrections group[WARP + 2];
};

/* The leading lane's state within a group. */
struct Cursor {
    uint32_t block;
    uint32_t base;         /* the position, less the group's correction bits so far */
    int zero;              /* that the block's latest symbol got to; -1 at its start */
    uint32_t with_symbols; /* a bit for each block */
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

/* Follows symbols to the end of the group, and returns 0; or to the end of the window, and returns
 * the position there; or returns LOST. */
DEVICE uint32_t follow_symbols(const ScanJob &job, Walker &walker, uint32_t window, uint32_t count,
                               Cursor &cursor)
{
    const uint32_t *stream = job.stream;
    while (cursor.block < count) {
        const Corrections &list = walker.group[cursor.block];
        const uint8_t *before_zero =
            reinterpret_cast<const uint8_t *>(&list) + offsetof(Corrections, before_zero);
        const uint32_t origin = window - list.in_earlier_blocks;
        const int last_zero = list.last_zero;
        int zero = cursor.zero;
        uint32_t at = cursor.base - origin, corrections = 0, step = 0, step_at = 0;
        if (zero < 0) {
            walker.bases[cursor.block] = cursor.base;
            cursor.with_symbols |= 1U << cursor.block;
        } else {
            corrections = before_zero[zero];
        }
        if (at + corrections >= WINDOW_BITS)
            return window + at + corrections;

        do {
            step_at = at + corrections;
            step = walker.steps[step_at];
            zero += static_cast<int>(step_advance(step));
            corrections = before_zero[zero];
            at += step_bits(step);
        } while (zero < last_zero);

        cursor.base = at + origin;
        cursor.zero = -1;
        if (is_end_of_band(step)) {
            cursor.block +=
                step_value_bits(step) ? step_run(step, bits_at(stream, window + step_at)) : 1;
        } else if (fills_band(list, zero)) {
            cursor.block++;
        } else if (step == PAUSE_STEP) {
            cursor.zero = zero - static_cast<int>(step_advance(PAUSE_STEP));
            if (step_at < WINDOW_BITS)
                walker.steps[step_at] = static_cast<uint16_t>(search_step(
                    job.huffman.codes, bits_at(stream, window + step_at), MAX_CODE_BITS));
        } else {
            return LOST;
        }
    }
    return 0;
}

/* Each lane notes one block of the group. One within a run starts where the symbols resume. */
DEVICE void note_starts(const Walker &walker, Cursor cursor, uint32_t corrections_before,
                        BlockStart *to)
{
    uint32_t from_here = cursor.with_symbols >> threadIdx.x;
    uint32_t base = from_here ? walker.bases[threadIdx.x + __ffs(static_cast<int>(from_here)) - 1]
                              : cursor.base;
    *to = {from_here & 1, base + corrections_before};
}

/* Walks up to block `end_block`, through bits that end at `end`. */
DEVICE Place walk(const ScanJob &job, Walker &walker, Place place, uint32_t end_block, uint32_t end)
{
    const uint32_t lane = threadIdx.x;
    const History *histories = job.histories;
    BlockStart *starts = job.starts;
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
        uint32_t own = __popcll(band), through = warp_scan(own);
        if (place.run < count)
            list_corrections(job, band, through - own, walker.group[lane]);
        __syncwarp();

        Cursor cursor = {place.run, place.position, -1, 0};
        for (;;) {
            uint32_t stop = lane == 0 ? follow_symbols(job, walker, window, count, cursor) : 0;
            __syncwarp();
            stop = __shfl_sync(WHOLE_WARP, stop, 0);
            if (stop == 0)
                break;
            if (stop > end)
                return {end_block, LOST, 0};
            window = fill_window(job.stream, stop, end, walker);
        }
        cursor = {__shfl_sync(WHOLE_WARP, cursor.block, 0), __shfl_sync(WHOLE_WARP, cursor.base, 0),
                  -1, __shfl_sync(WHOLE_WARP, cursor.with_symbols, 0)};
        if (lane < count)
            note_starts(walker, cursor, through - own, &starts[place.block + lane]);
        place = {place.block + count, cursor.base + __shfl_sync(WHOLE_WARP, through, WARP - 1),
                 cursor.block - count};
        if (place.position > end)
            return {end_block, LOST, 0};
    }
    return place;
}
