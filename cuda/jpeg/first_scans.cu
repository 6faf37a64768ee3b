/* Finds the blocks in the first scan of each progressive band. Such a scan depends on no other, and
 * falls into step as a sequential one does. */
#include "jpeg/index.cuh"

namespace {

constexpr uint32_t CLEAR_THREADS = 256, CLEAR_TILE = 8 * CLEAR_THREADS;

/* Notes where the blocks of an AC scan start and which coefficients they hold, and checks the scan.
 * A block may be shared with the neighbouring subsequences, and with other bands' scans. */
struct BandIndexer {
    const ScanJob &job;
    uint32_t block;
    History found = 0;
    bool is_sound = true;

    __device__ __forceinline__ void add_to_history()
    {
        if (found && job.low_bit)
            atomicOr(&job.histories[block], found << job.first);
        found = 0;
    }

    __device__ __forceinline__ void take(const Symbol &symbol)
    {
        uint32_t end = blocks_through(job, symbol.interval), next = block + symbol.blocks_ended;
        bool has_value = !is_end_of_band(symbol.step);
        is_sound &= block >= symbol.interval * job.mcus_in_interval && block < end && next <= end;
        is_sound &= !has_value || job.first + symbol.zigzag - 1 <= job.last;
        if (!is_sound)
            return;
        if (has_value && symbol.zigzag == step_advance(symbol.step))
            job.starts[block] = {1, symbol.start};
        if (has_value && step_value_bits(symbol.step))
            found |= History{1} << (symbol.zigzag - 1);
        if (next == block)
            return;
        add_to_history();
        block = next;
        is_sound = block < end || ends_interval(job, symbol.interval, symbol.end);
    }
};

struct FirstScan {
    static constexpr uint32_t RUN = 2;
    Steps tables[3];

    __device__ __forceinline__ void load(const ScanJob &job)
    {
        for (int i = 0; i <= job.last_dc_table; i++)
            block_copy(&tables[i], &job.huffman.tables[i]);
    }

    /* Takes symbols with `table_of()`, and has `advance` complete each one. */
    template <class TableOf, class Advance>
    __device__ __forceinline__ void take_symbols(const ScanJob &job, uint32_t interval,
                                                 uint32_t limit, BitReader &reader,
                                                 TableOf table_of, Advance advance) const
    {
        const uint32_t interval_end = job.interval_ends[interval];
        while (reader.position < limit) {
            uint32_t which = table_of(), start = reader.position, window = reader_peek(reader);
            uint32_t step =
                next_step(&tables[which], window, [&] { return &job.huffman.codes[which]; });
            reader_skip(reader, step_bits(step));
            if (reader.position > interval_end) /* it was the padding */
                return;
            advance(Symbol{interval, start, reader.position, step, 1, 1}, window);
        }
    }

    template <class Visitor>
    __device__ __forceinline__ void skim_to(const ScanJob &job, uint32_t interval, uint32_t limit,
                                            BitReader &reader, State &state, Visitor &visit) const
    {
        const uint32_t band = job.last - job.first + 1, period = job.table_period;
        auto advance_in_band = [&](Symbol symbol, uint32_t window) {
            symbol.zigzag = state.zigzag + step_advance(symbol.step);
            symbol.blocks_ended =
                is_end_of_band(symbol.step) ? step_run(symbol.step, window) : symbol.zigzag >= band;
            visit(symbol);
            state.zigzag = symbol.zigzag < band ? symbol.zigzag : 0;
        };
        if (job.kind == SCAN_FIRST_AC) {
            take_symbols(
                job, interval, limit, reader, [] { return 0U; }, advance_in_band);
            return;
        }

        uint32_t table_order = 0; /* two bits for each block of the period */
        for (uint32_t place = 0; place < period; place++)
            table_order |= dc_table_at(job, place) << 2 * place;
        auto table_of_block = [&] { return table_order >> 2 * state.block & 3; };
        auto advance_a_block = [&](const Symbol &symbol, uint32_t /*window*/) {
            visit(symbol);
            state = {0, 0, state.block + 1 < period ? state.block + 1 : 0};
        };
        take_symbols(job, interval, limit, reader, table_of_block, advance_a_block);
    }

    __device__ __forceinline__ uint32_t index(const ScanJob &job, uint32_t subsequence,
                                              uint32_t entry, uint32_t block) const
    {
        if (job.kind == SCAN_FIRST_DC)
            return list_block_ends(job, *this, subsequence, entry, block);
        const ScanJob copy = job; /* which stays in registers, whatever is written */
        BandIndexer indexer = {copy, block};
        skim(job, *this, subsequence, entry, [&](const Symbol &symbol) { indexer.take(symbol); });
        indexer.add_to_history();
        bool is_last = subsequence + 1 == subsequence_count(job);
        if (!indexer.is_sound || (is_last && indexer.block != job.block_count))
            *job.declined = 1;
        return indexer.block;
    }
};

__global__ void __launch_bounds__(CLEAR_THREADS) clear_blocks(ScanParams params)
{
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    BlockStart *starts = job.starts;
    History *histories = job.first == 1 ? job.histories : nullptr;
    uint32_t first = tile.index * CLEAR_TILE, end = min(first + CLEAR_TILE, job.block_count);
    for (uint32_t block = first + threadIdx.x; block < end; block += CLEAR_THREADS) {
        starts[block] = {};
        if (histories)
            histories[block] = 0;
    }
}

uint32_t tiles_to_clear(const ScanJob &job)
{
    return job.kind == SCAN_FIRST_AC ? (job.block_count + CLEAR_TILE - 1) / CLEAR_TILE : 0;
}

} // namespace

bool first_scans_record(Recorder *recorder, ScanJobs first_dc_and_ac)
{
    for (ScanJob &job : first_dc_and_ac)
        if (job.kind == SCAN_FIRST_AC)
            job.starts = recorder_take<BlockStart>(recorder, job.block_count);
    ScanParams params;
    return scan_params(recorder, first_dc_and_ac, tiles_to_clear, &params) &&
           recorder_launch(recorder, clear_blocks, {params.map.blocks, CLEAR_THREADS}, params) &&
           record_skims<FirstScan>(recorder, first_dc_and_ac);
}
