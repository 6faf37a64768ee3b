/* Decodes and transforms the blocks of progressive files. A thread reads its block from one scan
 * after another, at the places that the earlier passes found and checked. */
#include "jpeg/idct.cuh"
#include "jpeg/refinement.cuh"

namespace {

struct Workspace {
    Steps table;
    PlaneJob::Slot slots[BLOCK_SIZE];
    Coefficients blocks[IDCT_THREADS];
};

/* What a thread has gathered of its block, beside the dequantised AC values in shared memory. */
struct Gathered {
    uint32_t dc;
    History history;
    Magnitudes ac;
};

DEVICE void read_first_band(const ScanJob &scan, Workspace &work, BlockStart start, Gathered &block)
{
    if (!start.has_symbols)
        return;
    int16_t *values = work.blocks[threadIdx.x].values;
    const HuffmanCode *code = scan.huffman.codes;
    const uint32_t last = scan.last;
    const int scale = 1 << scan.low_bit;
    BitReader reader = reader_at(scan.stream, start.position);
    for (uint32_t zigzag = scan.first - 1; zigzag < last;) {
        uint32_t window = reader_peek(reader);
        uint32_t step = next_step(&work.table, window, [=] { return code; });
        reader_skip(reader, step_bits(step));
        zigzag += step_advance(step);
        if (zigzag > last)
            return;
        int coefficient = step_value(step, window);
        int value = coefficient * scale * work.slots[zigzag].quantiser;
        values[work.slots[zigzag].natural_index] = static_cast<int16_t>(value);
        block.history |= History{coefficient != 0} << zigzag;
        block.ac.sum += abs(value);
        block.ac.bits |= abs(value);
    }
}

DEVICE void refine_band(const ScanJob &scan, Workspace &work, BlockStart start, Gathered &block)
{
    int16_t *values = work.blocks[threadIdx.x].values;
    const uint32_t first = scan.first, low_bit = scan.low_bit;
    auto grow = [&](uint32_t zigzag, int from, bool is_positive) {
        int growth = work.slots[zigzag].quantiser << low_bit;
        int value = from + (is_positive ? growth : -growth);
        values[work.slots[zigzag].natural_index] = static_cast<int16_t>(value);
        block.ac.sum += growth;
        block.ac.bits |= abs(value);
    };
    History band = in_band(scan, block.history);
    Refinement found =
        read_refinement(scan, &work.table, start, band,
                        [&](uint32_t zigzag, bool is_positive) { grow(zigzag, 0, is_positive); });
    block.history |= found.added;
    const BitSelector places(band);
    const int count = __popcll(band);
    for (uint64_t bits = found.corrections; bits; bits &= bits - 1) {
        uint32_t zigzag = first + places.select(count - __ffsll(static_cast<long long>(bits)));
        int old = values[work.slots[zigzag].natural_index];
        grow(zigzag, old, old > 0);
    }
}

DEVICE uint32_t read_dc_bit(const ComponentScan &part, uint32_t x, uint32_t y)
{
    const ScanJob &scan = *part.scan;
    BlockPlace place = find_block(part, x, y);
    uint32_t interval = place.mcu / scan.mcus_in_interval;
    uint32_t in_interval = place.index - interval * scan.mcus_in_interval * scan.blocks_in_mcu;
    return bits_at(scan.stream, interval_start(scan, interval) + in_interval) >> 31 << scan.low_bit;
}

/* All threads of the thread block take part, since each AC scan brings its own table. */
DEVICE Gathered gather_block(const PlaneJob &job, Workspace &work, uint32_t x, uint32_t y)
{
    Gathered block = {find_head(job.head, x, y).dc_sum << job.head.scan->low_bit, 0, {}};
    clear_coefficients(work.blocks[threadIdx.x]);
    for (int i = 0; i < job.rest_count; i++) {
        const ScanJob &scan = *job.rest[i].scan;
        if (scan.kind == SCAN_DC_REFINEMENT) {
            block.dc |= read_dc_bit(job.rest[i], x, y);
        } else if (job.outputs[0].block_side > 1) {
            BlockStart start = scan.starts[y * scan.mcus_across + x];
            __syncthreads();
            block_copy(&work.table, scan.huffman.tables);
            __syncthreads();
            if (scan.kind == SCAN_FIRST_AC)
                read_first_band(scan, work, start, block);
            else
                refine_band(scan, work, start, block);
        }
    }
    return block;
}

__global__ void __launch_bounds__(IDCT_THREADS) decode_progressive_planes(IdctParams params)
{
    __shared__ Workspace work;
    Tile tile = this_tile(params.map);
    const PlaneJob &job = params.jobs[tile.picture];
    if (threadIdx.x < BLOCK_SIZE)
        work.slots[threadIdx.x] = job.slots[threadIdx.x];
    if (is_declined(*job.head.scan))
        return;

    /* Spare threads read the last block again. */
    uint32_t index = tile.index * IDCT_THREADS + threadIdx.x, own = min(index, job.block_count - 1);
    int x = static_cast<int>(own % job.columns), y = static_cast<int>(own / job.columns);
    Gathered block = gather_block(job, work, job.first_column + x, job.first_row + y);
    if (index != own)
        return;
    const Image out = job.outputs[0].image;
    int dc = static_cast<int16_t>(block.dc) * work.slots[0].quantiser,
        side = job.outputs[0].block_side;
    if (!(side == 1 ? write_mean(dc, out, x, y)
                    : write_samples(work.blocks[threadIdx.x], dc, block.ac, side, out, x, y)))
        *job.head.scan->declined = 1;
}

} // namespace

bool progressive_idct_record(Recorder *recorder, Staged<PlaneJob> jobs, int count)
{
    return launch_planes(recorder, decode_progressive_planes, jobs, count);
}
