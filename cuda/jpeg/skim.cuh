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

/* Takes the symbols that start before `limit`, and calls block_ended(position, zigzag). */
template <class Visitor>
DEVICE void skim_to(const ScanJob &job, const ScanTables &tables, uint32_t limit, BitReader &reader,
                    State &state, Visitor &block_ended)
{
    const uint32_t luma_blocks = job.luma_blocks, period = job.table_period;
    const int last_for_several = static_cast<int>(limit) - QUICK_BITS;
    while (reader.position < limit) {
        int which = (state.block < luma_blocks ? LUMA_DC : CHROMA_DC) + (state.zigzag != 0);
        const StepTable *table = &tables.tables[which];
        /* Near a block's end or the limit, several symbols could pass it. */
        bool takes_several = state.zigzag + MAX_LEADING_ADVANCE < BLOCK_SIZE &&
                             static_cast<int>(reader.position) <= last_for_several;
        uint32_t step =
            next_step(takes_several ? &table->several : &table->one, reader_peek(reader),
                      [&] { return &job.huffman.codes->codes[which]; });
        reader_skip(reader, step_bits(step));
        state.zigzag += step_advance(step);
        if (state.zigzag >= BLOCK_SIZE) {
            block_ended(reader.position, state.zigzag);
            state.zigzag = 0;
            state.block++;
        }
        state.block = state.block == period ? 0 : state.block;
    }
}

/* Skims subsequence `index` and returns the state that it leaves in. The 1 bits that pad a restart
 * interval are no code, so they read as part of a DC symbol, which the restart then forgets. */
template <class Visitor>
DEVICE uint16_t skim(const ScanJob &job, const ScanTables &tables, uint32_t index, uint32_t entry,
                     Visitor block_ended)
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
        skim_to(job, tables, limit, reader, state, block_ended);
        if (limit == to)
            return pack_state({reader.position - to, state.zigzag, state.block});
        position = limit;
        state = {};
    }
}
