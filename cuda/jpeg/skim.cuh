/* Skimming follows a stream's symbols without decoding their values, to learn where blocks end. */
#pragma once

#include "jpeg/bit_reader.cuh"
#include "jpeg/scan_job.cuh"

constexpr uint32_t SUBSEQUENCE_BITS = 1024, SECTOR_BITS = 256;

/* The decoder as it passes from one subsequence into the next. All zeros is a scan's start. */
struct State {
    uint32_t overshoot; /* where the first symbol starts */
    uint32_t zigzag;
    uint32_t block; /* within the table period */
};

DEVICE uint16_t pack_state(State state)
{
    return static_cast<uint16_t>(state.overshoot | state.zigzag << 5 | state.block << 11);
}

DEVICE State unpack_state(uint32_t packed)
{
    return {packed & 31, packed >> 5 & 63, packed >> 11};
}

/* The first restart interval that ends at or after `position`, which is within the stream. */
DEVICE uint32_t interval_reaching(const ScanJob &job, uint32_t position)
{
    uint32_t low = 0, high = job.interval_count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (job.interval_ends[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* What a skim tells its visitor of a symbol. */
struct Symbol {
    uint32_t interval, start, end;
    uint32_t step;
    uint32_t zigzag; /* how far along its block or band it gets */
    uint32_t blocks_ended;
};

/* Skims subsequence `index` and returns the state that it leaves in. The Grammar of the scan's kind
 * takes the symbols that start before a limit, and calls `visit` at least for those that end
 * blocks.
 */
template <class Grammar, class Visitor>
DEVICE uint16_t skim(const ScanJob &job, const Grammar &grammar, uint32_t index, uint32_t entry,
                     Visitor visit)
{
    uint32_t from = index * SUBSEQUENCE_BITS, to = min(from + SUBSEQUENCE_BITS, job.bit_count);
    /* Without prefetching, some thread of the warp would miss the cache at nearly every step. */
    for (uint32_t sector = SECTOR_BITS; sector < SUBSEQUENCE_BITS; sector += SECTOR_BITS)
        prefetch_bits(job.stream, from + sector);
    State state = unpack_state(entry);
    uint32_t position = from + state.overshoot;
    for (uint32_t interval = interval_reaching(job, from);; interval++) {
        uint32_t limit = min(job.interval_ends[interval], to);
        BitReader reader = reader_at(job.stream, position);
        grammar.skim_to(job, interval, limit, reader, state, visit);
        if (limit == to)
            return pack_state({reader.position - to, state.zigzag, state.block});
        position = limit;
        state = {};
    }
}
