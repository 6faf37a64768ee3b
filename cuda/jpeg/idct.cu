/* A thread decodes one block's coefficients into shared memory, and transforms them in registers.
 *
 * libjpeg-turbo's builds only agree while no value overflows their 16-bit lanes: coefficients and
 * the first pass's results within +-16383, and samples within -512..511 of mid-gray. Photographs
 * stay inside; a picture with a block that does not is declined. */
#include "jpeg/bit_reader.cuh"
#include "jpeg/dct.cuh"
#include "jpeg/planes.cuh"

namespace {

constexpr int THREADS = 128;
constexpr int SAFE_BITS = 14, SAFE_SAMPLE_BITS = 10, SAFE_SAMPLE_LEVEL = 512, MID_GRAY = 128;

/* The padding keeps the threads' 16-byte accesses in different banks. */
struct alignas(16) Coefficients {
    int16_t values[BLOCK_SIZE], padding[8];
};

struct Workspace {
    StepTable table;
    PlaneJob::Slot slots[BLOCK_SIZE];
    Coefficients blocks[THREADS];
};

struct IdctParams {
    const PlaneJob *jobs;
    TileMap map;
};

PORTABLE int blocks_across(const PlaneJob &job)
{
    return ceil_div(job.out.shape.width, job.block_side);
}

PORTABLE int block_count(const PlaneJob &job)
{
    return blocks_across(job) * ceil_div(job.out.shape.height, job.block_side);
}

/* The head of the component's block at (x, y), with the sum counted from the last restart. */
DEVICE BlockHead find_block(const PlaneJob &job, uint32_t x, uint32_t y)
{
    const ScanJob &scan = *job.scan;
    uint32_t x_mask = job.h_factor - 1, y_mask = job.v_factor - 1; /* factors are 1 or 2 */
    uint32_t mcu = (y >> y_mask) * scan.mcus_across + (x >> x_mask);
    const BlockHead *heads = scan.heads + job.first_in_mcu;
    BlockHead head = heads[mcu * scan.blocks_in_mcu + (y & y_mask) * job.h_factor + (x & x_mask)];
    if (mcu >= scan.mcus_in_interval) {
        uint32_t before_restart = mcu - mcu % scan.mcus_in_interval - 1;
        uint32_t last_in_mcu = job.h_factor * job.v_factor - 1;
        head.dc_sum -= heads[before_restart * scan.blocks_in_mcu + last_in_mcu].dc_sum;
    }
    return head;
}

/* Fills this thread's block with its dequantised AC values, and returns the OR of their sizes. */
DEVICE uint32_t decode_ac(Workspace &work, const HuffmanCode *code, BitReader reader)
{
    int16_t *values = work.blocks[threadIdx.x].values;
#pragma unroll
    for (int row = 0; row < BLOCK_SIDE; row++)
        reinterpret_cast<uint4 *>(values)[row] = {};
    uint32_t magnitudes = 0;
    for (uint32_t zigzag = 0; zigzag < BLOCK_SIZE - 1;) {
        uint32_t window = reader_peek(reader), step = next_step(&work.table, code, window);
        reader_skip(reader, step_bits(step));
        zigzag += step_advance(step);
        if (!step_detail(step))
            continue;
        /* libjpeg lets a run that passes the block's end set its last coefficient. */
        PlaneJob::Slot slot = work.slots[min(zigzag, uint32_t{BLOCK_SIZE - 1})];
        int value = step_value(step, window) * slot.quantiser;
        magnitudes |= abs(value);
        values[slot.natural_index] = static_cast<int16_t>(value);
    }
    return magnitudes;
}

DEVICE void load_coefficients(const Coefficients &block, int *values)
{
#pragma unroll
    for (int row = 0; row < BLOCK_SIDE; row++) {
        int4 loaded = reinterpret_cast<const int4 *>(block.values)[row];
        int pairs[] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
        for (int pair = 0; pair < 4; pair++) {
            values[row * BLOCK_SIDE + 2 * pair] = static_cast<int16_t>(pairs[pair]);
            values[row * BLOCK_SIDE + 2 * pair + 1] = pairs[pair] >> 16;
        }
    }
}

DEVICE uint32_t to_sample(int from_safe_floor)
{
    return clamp_int(from_safe_floor - (SAFE_SAMPLE_LEVEL - MID_GRAY), 0, 255);
}

template <int SIZE>
DEVICE void store_row(uint8_t *to, const int *row)
{
    uint32_t first =
        pack_bytes(to_sample(row[0]), to_sample(row[1]), to_sample(row[2]), to_sample(row[3]));
    if constexpr (SIZE == 2)
        *reinterpret_cast<uint16_t *>(to) = static_cast<uint16_t>(first);
    else if constexpr (SIZE == 4)
        *reinterpret_cast<uint32_t *>(to) = first;
    else
        *reinterpret_cast<uint2 *>(to) = {first, pack_bytes(to_sample(row[4]), to_sample(row[5]),
                                                            to_sample(row[6]), to_sample(row[7]))};
}

/* Writes SIZE x SIZE samples at (x, y). False: the block is not safe. */
template <int SIZE>
DEVICE bool transform(const Coefficients &block, const Image &out, int x, int y)
{
    constexpr int EXTRA_SHIFT = BLOCK_SIDE / SIZE / 2;
    int values[BLOCK_SIZE];
    load_coefficients(block, values);

    uint32_t magnitudes = 0;
#pragma unroll
    for (int column = 0; column < BLOCK_SIDE; column++) {
        if (dct_weight<SIZE>(0, column) == 0)
            continue;
        inverse_pass<SIZE, BLOCK_SIDE, 11 + EXTRA_SHIFT>(values + column, 0);
#pragma unroll
        for (int row = 0; row < SIZE; row++)
            magnitudes |= abs(values[row * BLOCK_SIDE + column]);
    }
    if (magnitudes >> SAFE_BITS)
        return false;

    uint32_t levels = 0;
    uint8_t *to = image_row(&out, y) + x;
#pragma unroll
    for (int row = 0; row < SIZE; row++, to += out.stride) {
        int *samples = values + row * BLOCK_SIDE;
        inverse_pass<SIZE, 1, 18 + EXTRA_SHIFT>(samples, SAFE_SAMPLE_LEVEL);
#pragma unroll
        for (int column = 0; column < SIZE; column++)
            levels |= samples[column];
        if (y + row < out.shape.height)
            store_row<SIZE>(to, samples);
    }
    return levels >> SAFE_SAMPLE_BITS == 0;
}

/* False: the block is not safe. */
DEVICE bool decode_block(const PlaneJob &job, Workspace &work, int which, int x, int y)
{
    const ScanJob &scan = *job.scan;
    const Image out = job.out;
    int side = job.block_side;
    BlockHead head = find_block(job, job.left / side + x, job.top / side + y);
    int dc = static_cast<int16_t>(head.dc_sum) * job.slots[0].quantiser;
    if (side == 1) {
        int level = ((dc + 4) >> 3) + SAFE_SAMPLE_LEVEL;
        image_row(&out, y)[x] = static_cast<uint8_t>(to_sample(level));
        return level >> SAFE_SAMPLE_BITS == 0;
    }

    uint32_t magnitudes =
        decode_ac(work, &scan.huffman.codes->codes[which], reader_at(scan.stream, head.ac_start));
    if ((magnitudes | abs(dc)) >> SAFE_BITS)
        return false;
    Coefficients &block = work.blocks[threadIdx.x];
    block.values[0] = static_cast<int16_t>(dc);
    if (side == 2)
        return transform<2>(block, out, x * 2, y * 2);
    return side == 4 ? transform<4>(block, out, x * 4, y * 4)
                     : transform<BLOCK_SIDE>(block, out, x * BLOCK_SIDE, y * BLOCK_SIDE);
}

__global__ void __launch_bounds__(THREADS) decode_planes(IdctParams params)
{
    __shared__ Workspace work;
    Tile tile = this_tile(params.map);
    const PlaneJob &job = params.jobs[tile.picture];
    if (!is_indexed(*job.scan))
        return;
    int which = job.first_in_mcu ? CHROMA_AC : LUMA_AC;
    block_copy(&work.table, &job.scan->huffman.tables->tables[which]);
    if (threadIdx.x < BLOCK_SIZE)
        work.slots[threadIdx.x] = job.slots[threadIdx.x];
    __syncthreads();

    int index = static_cast<int>(tile.index * THREADS + threadIdx.x), across = blocks_across(job);
    if (index < block_count(job) && !decode_block(job, work, which, index % across, index / across))
        *job.scan->declined = 1;
}

} // namespace

bool idct_record(Batch *batch, Staged<PlaneJob> jobs, int count)
{
    uint32_t tiles[MAX_PLANES];
    for (int i = 0; i < count; i++)
        tiles[i] = ceil_div(block_count(jobs.host[i]), THREADS);
    IdctParams params = {jobs.device, {}};
    return batch_map_tiles(batch, tiles, count, &params.map) &&
           batch_launch(batch, decode_planes, {params.map.blocks, THREADS}, params);
}
