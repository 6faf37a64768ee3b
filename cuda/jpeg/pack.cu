/* From pixels to bits in one kernel. A thread codes one block into words of its own. A scan then
 * says where those go in the tile's slot. */
#include "jpeg/fdct.cuh"

namespace {

/* Five tiles fit a large multiprocessor's shared memory, if each thread keeps to 64 registers. */
[[maybe_unused]] constexpr int RESIDENT_TILES = 5;

DEVICE int dc_difference(const SharedBlock *blocks, const bool *dummies, Seat seat)
{
    if (dummies[threadIdx.x])
        return 0;
    return blocks[threadIdx.x].coefficients[0] -
           latest_dc(blocks, dummies, threadIdx.x - (seat.is_chroma ? 2 : 1));
}

/* `starts` are sums in the tile's order, and the slot has one MCU after another. */
DEVICE uint32_t start_in_slot(const uint32_t *starts, TileOrder order, Seat seat)
{
    if (order.first_chroma == TILE_BLOCKS)
        return starts[threadIdx.x];
    int in_other_kind =
        seat.is_chroma ? (seat.mcu + 1) << order.luma_shift : order.first_chroma + 2 * seat.mcu;
    return starts[threadIdx.x] + starts[in_other_kind] - starts[order.first_chroma];
}

__global__ void __launch_bounds__(TILE_BLOCKS, RESIDENT_TILES) pack_tiles(EncodeParams params)
{
    __shared__ EncodeTables all_tables;
    __shared__ SharedBlock blocks[TILE_BLOCKS];
    __shared__ bool dummies[TILE_BLOCKS];
    __shared__ uint32_t starts[TILE_BLOCKS];
    Tile tile = this_tile(params.map);
    const EncodeJob &job = params.jobs[tile.picture];
    int first_mcu = static_cast<int>(tile.index) * mcus_in_tile(job.layout) - 1;
    block_copy(&all_tables, job.tables);
    sample_tile(job, first_mcu, blocks);
    __syncthreads();

    TileOrder order = tile_order(job.layout);
    Seat seat = my_seat(order);
    int mcu = first_mcu + seat.mcu;
    bool exists = mcu >= 0 && mcu < job.mcu_count;
    const CodingTables &tables = all_tables.of_kind[seat.is_chroma];
    SharedBlock &block = blocks[threadIdx.x];
    NonzeroMask nonzero = {};
    dummies[threadIdx.x] = exists && is_dummy(job, mcu, seat);
    if (exists && !dummies[threadIdx.x])
        nonzero = transform_block(block, tables);
    else
        block.coefficients[0] = 0;
    __syncthreads();

    /* In local memory, where the few words that most blocks need stay in the cache. */
    uint32_t words[(MAX_BLOCK_BITS + FILL_BITS) / 32 + 1];
    BitWriter writer = {words, 0, 0};
    if (exists && mcu != first_mcu) {
        put_block(writer, tables.dc, tables.ac, dc_difference(blocks, dummies, seat), nonzero,
                  [&](int zigzag) { return block.coefficients[zigzag]; });
        bool ends_mcu = job.layout == LAYOUT_GRAY || (seat.is_chroma && seat.place == 1);
        if (ends_mcu && mcu == job.mcu_count - 1)
            put_bits(writer, (1 << FILL_BITS) - 1, FILL_BITS);
        flush_bits(writer);
    }
    Scanned<uint32_t> bits = block_scan<TILE_BLOCKS>(writer.count);
    starts[threadIdx.x] = bits.before;

    uint32_t *slot = params.slots + blockIdx.x * SLOT_WORDS;
    for (uint32_t word = threadIdx.x; word * 32 < bits.total; word += TILE_BLOCKS)
        slot[word] = 0;
    if (threadIdx.x == 0)
        params.slot_bits[blockIdx.x] = bits.total;
    __syncthreads();
    if (writer.count)
        place_bits(slot, start_in_slot(starts, order, seat), words, writer.count);
}

} // namespace

bool pack_record(Recorder *recorder, const EncodeParams &params)
{
    return recorder_launch(recorder, pack_tiles, {params.map.blocks, TILE_BLOCKS}, params);
}
