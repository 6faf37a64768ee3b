/* Reads each block's DC difference and sums them along each component; a thread has one component
 * of one MCU. Every scan passes through here whole, whatever part of it is wanted, so this is also
 * where its structure is checked. */
#include "jpeg/bit_reader.cuh"
#include "jpeg/scan_job.cuh"

namespace {

constexpr uint32_t THREADS = 256, MAX_COMPONENT_BLOCKS = 4;

/* No 8-bit picture has a larger difference, so one is a sign of damage. */
constexpr uint32_t MAX_DC_BITS = 11;

PORTABLE uint32_t tiles_in_component(const ScanJob &job)
{
    return (job.mcu_count + THREADS - 1) / THREADS;
}

DEVICE uint32_t block_start(const ScanJob &job, uint32_t mcu, uint32_t block)
{
    if (block > mcu * job.blocks_in_mcu || mcu % job.mcus_in_interval)
        return job.block_ends[block - 1];
    return mcu ? job.interval_ends[mcu / job.mcus_in_interval - 1] : 0;
}

/* An interval's last block has to end in its last byte. Skimming counts on the rest of that byte
 * being ones, except at the scan's end. */
DEVICE bool is_padded_well(const ScanJob &job, uint32_t mcu)
{
    bool is_last = mcu + 1 == job.mcu_count;
    if (!is_last && (mcu + 1) % job.mcus_in_interval)
        return true;
    uint32_t end = job.block_ends[(mcu + 1) * job.blocks_in_mcu - 1];
    uint32_t padding = job.interval_ends[mcu / job.mcus_in_interval] - end;
    uint32_t ones = __clz(static_cast<int>(~bits_at(job.stream, end)));
    return padding < 8 && (is_last || ones >= padding);
}

/* The block's head, with its own difference as the sum. */
DEVICE BlockHead read_head(const ScanJob &job, int which, uint32_t start)
{
    uint32_t window = bits_at(job.stream, start);
    uint32_t step = next_step(&job.huffman.tables->tables[which].one, window,
                              [&] { return &job.huffman.codes->codes[which]; });
    if (step == BAD_DC_STEP || step_value_bits(step) > MAX_DC_BITS)
        *job.declined = 1;
    return {start + step_bits(step), static_cast<uint32_t>(step_value(step, window))};
}

__global__ void __launch_bounds__(THREADS) sum_dc(ScanParams params)
{
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    if (!is_indexed(job)) {
        *job.declined = 1;
        return;
    }
    uint32_t component = tile.index / tiles_in_component(job);
    tile.index %= tiles_in_component(job);
    uint32_t mcu = tile.index * THREADS + threadIdx.x;
    uint32_t first = mcu * job.blocks_in_mcu + (component ? job.luma_blocks + component - 1 : 0);
    uint32_t blocks = component ? 1 : job.luma_blocks;
    if (mcu >= job.mcu_count)
        blocks = 0;
    else if (component == 0 && !is_padded_well(job, mcu))
        *job.declined = 1;

    BlockHead heads[MAX_COMPONENT_BLOCKS] = {};
    uint32_t sum = 0;
#pragma unroll
    for (uint32_t i = 0; i < MAX_COMPONENT_BLOCKS; i++) {
        if (i < blocks)
            heads[i] =
                read_head(job, component ? CHROMA_DC : LUMA_DC, block_start(job, mcu, first + i));
        sum += heads[i].dc_sum;
    }

    Scanned<uint32_t> in_tile = block_scan<THREADS>(sum);
    sum = in_tile.before + static_cast<uint32_t>(chained_scan(picture_links(params, tile),
                                                              tile.index, in_tile.total));
#pragma unroll
    for (uint32_t i = 0; i < MAX_COMPONENT_BLOCKS; i++) {
        sum += heads[i].dc_sum;
        if (i < blocks)
            job.heads[first + i] = {heads[i].ac_start, sum};
    }
}

uint32_t tiles_of(const ScanJob &job)
{
    uint32_t components = job.blocks_in_mcu - job.luma_blocks + 1;
    return components * tiles_in_component(job);
}

} // namespace

bool dc_record(Batch *batch, Staged<ScanJob> jobs, int count)
{
    for (int i = 0; i < count; i++)
        jobs.host[i].heads = batch_take<BlockHead>(batch, jobs.host[i].block_count);
    ScanParams params;
    return scan_params(batch, jobs, count, tiles_of, &params) &&
           batch_launch(batch, sum_dc, {params.map.blocks, THREADS}, params);
}
