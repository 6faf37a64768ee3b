/* A thread codes one unit of a scan into words of its own. A chained scan says where they go. */
#include "jpeg_optimal/symbols.cuh"

namespace {

/* With codewords of 16 bits: a DC value, 63 AC values, and the length of a run. */
constexpr int MAX_UNIT_BITS = 27 + 63 * 26 + 30;

__global__ void __launch_bounds__(TILE_UNITS) pack_scans(OptimalParams params)
{
    __shared__ uint32_t codes[MAX_SCAN_TABLES * OPTIMAL_SYMBOLS];
    Tile tile = this_tile(params.scan_tiles);
    const OptimalScan &scan = params.scans[tile.picture];
    if (scan.picture->is_declined)
        return;
    for (int i = static_cast<int>(threadIdx.x); i < scan.table_count * OPTIMAL_SYMBOLS;
         i += TILE_UNITS)
        codes[i] = __ldg(scan.tables + i);
    __syncthreads();

    /* In local memory, where the few words that most units need stay in the cache. */
    uint32_t words[(MAX_UNIT_BITS + FILL_BITS) / 32 + 1];
    BitWriter writer = {words, 0, 0};
    uint32_t unit = tile.index * TILE_UNITS + threadIdx.x;
    if (unit < scan.unit_count) {
        put_unit(writer, codes, scan, unit, scan.runs ? __ldg(scan.runs + unit) : 0);
        if (unit + 1 == scan.unit_count)
            put_bits(writer, (1 << FILL_BITS) - 1, FILL_BITS);
        flush_bits(writer);
    }
    Scanned<uint32_t> bits = block_scan<TILE_UNITS>(writer.count);
    Link start = chained_scan(params.bit_links + (blockIdx.x - tile.index), tile.index, bits.total);
    if (writer.count)
        place_bits(scan.words + start / 32, start % 32 + bits.before, words, writer.count);
}

} // namespace

bool optimal_pack_record(Recorder *recorder, const OptimalParams &params)
{
    return recorder_launch(recorder, pack_scans, {params.scan_tiles.blocks, TILE_UNITS}, params);
}
