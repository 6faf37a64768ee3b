/* Counts each scan's symbols. Where a run of empty blocks is cut depends on where it began, so the
 * thread of the first block in a row of them goes through the whole row. */
#include "jpeg_optimal/symbols.cuh"

namespace {

struct Counter {
    uint32_t plain_bits;
};

DEVICE void put_symbol(Counter & /*counter*/, uint32_t &count, uint32_t /*value_bits*/ = 0)
{
    atomicAdd(&count, 1U);
}

DEVICE void put_bits(Counter &counter, uint32_t /*bits*/, uint32_t length)
{
    counter.plain_bits += length;
}

struct Run {
    uint32_t start, end, corrections;
};

/* Adds the next BLOCKS blocks at once, if the run goes on through all of them and stays open. */
template <uint32_t BLOCKS>
DEVICE bool stride_over(Run &run, const uint8_t *marks, uint32_t count)
{
    constexpr uint32_t EACH_BYTE = 0x01010101;
    if (run.end % BLOCKS || run.end + BLOCKS > count)
        return false;
    uint32_t any = 0, corrections = run.corrections;
#pragma unroll
    for (uint32_t i = 0; i < BLOCKS / sizeof(uint2); i++) {
        uint2 eight = __ldg(reinterpret_cast<const uint2 *>(marks + run.end) + i);
        any |= eight.x | eight.y;
        corrections = dot_bytes((eight.x & MARK_CORRECTIONS * EACH_BYTE) +
                                    (eight.y & MARK_CORRECTIONS * EACH_BYTE),
                                EACH_BYTE, corrections);
    }
    if (any & MARK_HAS_SYMBOLS * EACH_BYTE ||
        eob_run_is_full(run.end + BLOCKS - run.start, corrections))
        return false;
    run = {run.start, run.end + BLOCKS, corrections};
    return true;
}

DEVICE bool opens_row(const uint8_t *marks, uint32_t block)
{
    uint8_t mark = __ldg(marks + block);
    return mark & MARK_JOINS_RUN &&
           (mark & MARK_HAS_SYMBOLS || block == 0 || !(__ldg(marks + block - 1) & MARK_JOINS_RUN));
}

DEVICE void cut_into_runs(Counter &counter, uint32_t *counts, const OptimalScan &scan,
                          uint32_t first)
{
    const uint8_t *marks = scan.marks;
    uint32_t count = scan.unit_count;
    Run run = {first, first, 0};
    for (bool ends_row = false; !ends_row;) {
        run.corrections += __ldg(marks + run.end++) & MARK_CORRECTIONS;
        while (stride_over<64>(run, marks, count) || stride_over<8>(run, marks, count))
            continue;
        ends_row = run.end == count || __ldg(marks + run.end) & MARK_HAS_SYMBOLS;
        if (ends_row || eob_run_is_full(run.end - run.start, run.corrections)) {
            scan.runs[run.start] = static_cast<uint16_t>(run.end - run.start);
            put_run(counter, counts, run.end - run.start);
            run = {run.end, run.end, 0};
        }
    }
}

__global__ void __launch_bounds__(TILE_UNITS) count_symbols(OptimalParams params)
{
    __shared__ uint32_t counts[MAX_SCAN_TABLES * OPTIMAL_SYMBOLS];
    __shared__ uint32_t plain_bits;
    Tile tile = this_tile(params.scan_tiles);
    OptimalScan &scan = params.scans[tile.picture];
    uint32_t entries = scan.table_count * OPTIMAL_SYMBOLS;
    for (uint32_t i = threadIdx.x; i < entries; i += TILE_UNITS)
        counts[i] = 0;
    if (threadIdx.x == 0)
        params.bit_links[blockIdx.x] = plain_bits = 0;
    __syncthreads();

    Counter counter = {};
    uint32_t unit = tile.index * TILE_UNITS + threadIdx.x;
    if (unit < scan.unit_count) {
        put_unit(counter, counts, scan, unit, 0);
        if (scan.marks && opens_row(scan.marks, unit))
            cut_into_runs(counter, counts, scan, unit);
    }
    atomicAdd(&plain_bits, counter.plain_bits);
    __syncthreads();

    for (uint32_t i = threadIdx.x; i < entries; i += TILE_UNITS)
        if (counts[i])
            atomicAdd(scan.tables + i, counts[i]);
    if (threadIdx.x == 0)
        atomicAdd(&scan.plain_bits, static_cast<unsigned long long>(plain_bits));
}

} // namespace

bool optimal_count_record(Recorder *recorder, const OptimalParams &params)
{
    return recorder_launch(recorder, count_symbols, {params.scan_tiles.blocks, TILE_UNITS}, params);
}
