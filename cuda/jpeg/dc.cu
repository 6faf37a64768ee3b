/* Reads each block's DC difference and sums them along each component; a thread has one MCU. Every
 * scan passes through here whole, whatever part of it is wanted, so this is also where its
 * structure is checked. */
#include "jpeg/bit_reader.cuh"
#include "jpeg/scan_job.cuh"

namespace {

constexpr uint32_t THREADS = 128;

/* Only 16 bits of a sum count. So the three components are summed in one word, with room between
 * them for a thread block's carries. */
constexpr int FIELD_BITS = 23;
constexpr Link FIELDS = 0xffff * (1 | Link{1} << FIELD_BITS | Link{1} << 2 * FIELD_BITS);
static_assert(THREADS << 16 <= 1 << FIELD_BITS && FIELDS <= LINK_SUM_MASK);

/* No 8-bit picture has a larger difference, so one is a sign of damage. */
constexpr uint32_t MAX_DC_BITS = 11;

DEVICE int field_of(const ScanJob &job, uint32_t place)
{
    return place < job.luma_blocks ? 0 : FIELD_BITS * static_cast<int>(place - job.luma_blocks + 1);
}

DEVICE uint32_t mcu_start(const ScanJob &job, uint32_t mcu)
{
    if (mcu % job.mcus_in_interval)
        return job.block_ends[mcu * job.blocks_in_mcu - 1];
    return interval_start(job, mcu / job.mcus_in_interval);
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

/* The heads of the MCU's blocks, each with its own difference as the sum. False: one is damaged.
 * Spare places read on at the MCU's end, so that no branch keeps the loads from overlapping. */
DEVICE bool read_heads(const ScanJob &job, uint32_t mcu, BlockHead *heads)
{
    uint32_t windows[MAX_BLOCKS_IN_MCU];
#pragma unroll
    for (uint32_t place = 0; place < MAX_BLOCKS_IN_MCU; place++) {
        uint32_t start =
            place ? job.block_ends[mcu * job.blocks_in_mcu + min(place, job.blocks_in_mcu) - 1]
                  : mcu_start(job, mcu);
        heads[place].ac_start = start;
        windows[place] = bits_at(job.stream, start);
    }
    bool is_sound = true;
#pragma unroll
    for (uint32_t place = 0; place < MAX_BLOCKS_IN_MCU; place++) {
        if (place >= job.blocks_in_mcu)
            continue;
        uint32_t which = dc_table_at(job, place);
        uint32_t step = next_step(&job.huffman.tables[which], windows[place],
                                  [&] { return &job.huffman.codes[which]; });
        is_sound &= step != BAD_DC_STEP && step_value_bits(step) <= MAX_DC_BITS;
        heads[place].ac_start += step_bits(step);
        heads[place].dc_sum = static_cast<uint16_t>(step_value(step, windows[place]));
    }
    return is_sound;
}

/* libjpeg-turbo fails a progressive scan whose sums overflow 32 bits, which takes more blocks than
 * lie between restarts. A sum cannot get there without passing through these values. */
DEVICE bool may_overflow(const ScanJob &job, uint32_t sum)
{
    return job.kind == SCAN_FIRST_DC && job.interval_count == 1 && (sum ^ sum << 1) & 0x8000;
}

__global__ void __launch_bounds__(THREADS) sum_dc(ScanParams params)
{
    Tile tile = this_tile(params.map);
    const ScanJob &job = params.jobs[tile.picture];
    if (!is_indexed(job)) {
        *job.declined = 1;
        return;
    }
    uint32_t mcu = tile.index * THREADS + threadIdx.x;
    uint32_t blocks = mcu < job.mcu_count ? job.blocks_in_mcu : 0;
    BlockHead heads[MAX_BLOCKS_IN_MCU] = {};
    if (blocks && !(read_heads(job, mcu, heads) && is_padded_well(job, mcu)))
        *job.declined = 1;

    Link sums = 0;
#pragma unroll
    for (uint32_t place = 0; place < MAX_BLOCKS_IN_MCU; place++)
        if (place < blocks)
            sums += Link{heads[place].dc_sum} << field_of(job, place);
    Scanned<Link> in_tile = block_scan<THREADS>(sums & FIELDS);
    sums = (in_tile.before & FIELDS) +
           chained_scan(picture_links(params, tile), tile.index, in_tile.total, FIELDS);

    BlockHead *out = job.heads + mcu * blocks;
#pragma unroll
    for (uint32_t place = 0; place < MAX_BLOCKS_IN_MCU; place++) {
        if (place >= blocks)
            continue;
        int field = field_of(job, place);
        sums += Link{heads[place].dc_sum} << field;
        out[place] = {heads[place].ac_start, static_cast<uint16_t>(sums >> field)};
        if (may_overflow(job, static_cast<uint32_t>(sums >> field)))
            *job.declined = 1;
    }
}

uint32_t tiles_of(const ScanJob &job)
{
    return (job.mcu_count + THREADS - 1) / THREADS;
}

} // namespace

bool dc_record(Recorder *recorder, ScanJobs jobs)
{
    for (ScanJob &job : jobs)
        job.heads = recorder_take<BlockHead>(recorder, job.block_count);
    ScanParams params;
    return scan_params(recorder, jobs, tiles_of, &params) &&
           recorder_launch(recorder, sum_dc, {params.map.blocks, THREADS}, params);
}
