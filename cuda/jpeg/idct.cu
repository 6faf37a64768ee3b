/* A thread decodes one block's coefficients into shared memory, and transforms them in registers.
 *
 * libjpeg-turbo's builds only agree while no value overflows their 16-bit lanes: coefficients and
 * the first pass's results within +-16383, and samples within -512..511 of mid-gray. Photographs
 * stay inside; a picture with a block that does not is declined. */
#include "jpeg/bit_reader.cuh"
#include "jpeg/dct.cuh"
#include "jpeg/planes.cuh"
#include "ops/words.cuh"

namespace {

constexpr int THREADS = 128;
constexpr int SAFE_BITS = 14, SAFE_SAMPLE_BITS = 10, SAFE_SAMPLE_RANGE = 512;

/* A coefficient adds at most a quarter of itself to a sample, and DC an eighth. So a block whose AC
 * magnitudes and half its DC sum to no more than this, as most do, is safe with no further check.
 */
constexpr uint32_t SURELY_SAFE_SUM = 2000;

/* An end of block moves this far from the last coefficient, and a bad code further. */
constexpr int ZIGZAG_REACH = 3 * BLOCK_SIZE;

/* The padding keeps the threads' 16-byte accesses in different banks. */
struct alignas(16) Coefficients {
    int16_t values[BLOCK_SIZE], padding[8];
};

struct Workspace {
    Steps table;
    /* Indices past the block's end mean its last coefficient, as in libjpeg for an overlong run. */
    PlaneJob::Slot slots[ZIGZAG_REACH];
    Coefficients blocks[THREADS];
};

struct IdctParams {
    const PlaneJob *jobs;
    TileMap map;
};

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

struct Magnitudes {
    uint32_t sum, bits;
};

/* Fills this thread's block with its dequantised AC values. A symbol with no value stores a 0 where
 * there is one already, which is cheaper than a branch. */
DEVICE Magnitudes decode_ac(Workspace &work, const HuffmanCode *code, BitReader reader)
{
    int16_t *values = work.blocks[threadIdx.x].values;
#pragma unroll
    for (int row = 0; row < BLOCK_SIDE; row++)
        reinterpret_cast<uint4 *>(values)[row] = {};
    Magnitudes magnitudes = {};
    for (uint32_t zigzag = 0; zigzag < BLOCK_SIZE - 1;) {
        uint32_t window = reader_peek(reader);
        uint32_t step = next_step(&work.table, window, [=] { return code; });
        reader_skip(reader, step_bits(step));
        zigzag += step_advance(step);
        int value = step_value(step, window) * work.slots[zigzag].quantiser;
        values[work.slots[zigzag].natural_index] = static_cast<int16_t>(value);
        magnitudes.sum += abs(value);
        magnitudes.bits |= abs(value);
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

DEVICE bool is_safe_sample(int sample)
{
    return (sample - MID_GRAY + SAFE_SAMPLE_RANGE) >> SAFE_SAMPLE_BITS == 0;
}

/* After the first pass. Columns that the second one gives no weight are never computed. */
template <int SIZE>
DEVICE bool are_safe_columns(const int *values)
{
    uint32_t bits = 0;
#pragma unroll
    for (int i = 0; i < SIZE * BLOCK_SIDE; i++)
        bits |= dct_weight<SIZE>(0, i % BLOCK_SIDE) ? abs(values[i]) : 0;
    return bits >> SAFE_BITS == 0;
}

template <int SIZE>
DEVICE bool are_safe_samples(const int *values)
{
    int lowest = MID_GRAY, highest = MID_GRAY;
#pragma unroll
    for (int i = 0; i < SIZE * SIZE; i++) {
        lowest = min(lowest, values[i / SIZE * BLOCK_SIDE + i % SIZE]);
        highest = max(highest, values[i / SIZE * BLOCK_SIDE + i % SIZE]);
    }
    return is_safe_sample(lowest) && is_safe_sample(highest);
}

template <int SIZE>
DEVICE void store_row(uint8_t *to, const int *row)
{
    uint32_t first = pack_clamped({row[0], row[1], row[2], row[3]});
    if constexpr (SIZE == 2)
        *reinterpret_cast<uint16_t *>(to) = static_cast<uint16_t>(first);
    else if constexpr (SIZE == 4)
        *reinterpret_cast<uint32_t *>(to) = first;
    else
        *reinterpret_cast<uint2 *>(to) = {first, pack_clamped({row[4], row[5], row[6], row[7]})};
}

/* Writes the samples of the plane's block (x, y). False: it is not safe. */
template <int SIZE>
DEVICE bool transform(const Coefficients &block, bool is_surely_safe, const Image &out, int x,
                      int y)
{
    constexpr int EXTRA_SHIFT = BLOCK_SIDE / SIZE / 2;
    int values[BLOCK_SIZE];
    load_coefficients(block, values);
#pragma unroll
    for (int column = 0; column < BLOCK_SIDE; column++)
        inverse_pass<SIZE, BLOCK_SIDE, 11 + EXTRA_SHIFT>(values + column, 0);
    if (!is_surely_safe && !are_safe_columns<SIZE>(values))
        return false;
#pragma unroll
    for (int row = 0; row < SIZE; row++)
        inverse_pass<SIZE, 1, 18 + EXTRA_SHIFT>(values + row * BLOCK_SIDE, MID_GRAY);
    if (!is_surely_safe && !are_safe_samples<SIZE>(values))
        return false;

    uint8_t *to = image_row(&out, y * SIZE) + x * SIZE;
    int rows_left = out.shape.height - y * SIZE;
#pragma unroll
    for (int row = 0; row < SIZE; row++, to += out.stride)
        if (row < rows_left)
            store_row<SIZE>(to, values + row * BLOCK_SIDE);
    return true;
}

/* False: the block is not safe. */
DEVICE bool decode_block(const PlaneJob &job, Workspace &work, int which, int x, int y)
{
    const ScanJob &scan = *job.scan;
    const Image out = job.out;
    int side = job.block_side;
    BlockHead head = find_block(job, job.first_column + x, job.first_row + y);
    int dc = static_cast<int16_t>(head.dc_sum) * work.slots[0].quantiser;
    if (side == 1) {
        int sample = ((dc + 4) >> 3) + MID_GRAY;
        image_row(&out, y)[x] = clamp_byte(sample);
        return is_safe_sample(sample);
    }

    Magnitudes ac =
        decode_ac(work, &scan.huffman.codes->codes[which], reader_at(scan.stream, head.ac_start));
    if ((ac.bits | abs(dc)) >> SAFE_BITS)
        return false;
    bool is_surely_safe = ac.sum + abs(dc) / 2 <= SURELY_SAFE_SUM;
    Coefficients &block = work.blocks[threadIdx.x];
    block.values[0] = static_cast<int16_t>(dc);
    if (side == 2)
        return transform<2>(block, is_surely_safe, out, x, y);
    return side == 4 ? transform<4>(block, is_surely_safe, out, x, y)
                     : transform<BLOCK_SIDE>(block, is_surely_safe, out, x, y);
}

__global__ void __launch_bounds__(THREADS) decode_planes(IdctParams params)
{
    __shared__ Workspace work;
    Tile tile = this_tile(params.map);
    const PlaneJob &job = params.jobs[tile.picture];
    if (!is_indexed(*job.scan))
        return;
    int which = job.first_in_mcu ? CHROMA_AC : LUMA_AC;
    block_copy(&work.table, &job.scan->huffman.tables->tables[which].one);
    for (int zigzag = static_cast<int>(threadIdx.x); zigzag < ZIGZAG_REACH; zigzag += THREADS)
        work.slots[zigzag] = job.slots[min(zigzag, BLOCK_SIZE - 1)];
    __syncthreads();

    uint32_t index = tile.index * THREADS + threadIdx.x;
    int x = static_cast<int>(index % job.columns), y = static_cast<int>(index / job.columns);
    if (index < job.block_count && !decode_block(job, work, which, x, y))
        *job.scan->declined = 1;
}

} // namespace

bool idct_record(Recorder *recorder, Staged<PlaneJob> jobs, int count)
{
    uint32_t tiles[MAX_PLANES];
    for (int i = 0; i < count; i++)
        tiles[i] = (jobs.host[i].block_count + THREADS - 1) / THREADS;
    IdctParams params = {jobs.device, {}};
    return recorder_map_tiles(recorder, tiles, count, &params.map) &&
           recorder_launch(recorder, decode_planes, {params.map.blocks, THREADS}, params);
}
