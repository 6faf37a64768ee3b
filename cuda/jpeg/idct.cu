/* Decodes and transforms the blocks of sequential scans. */
#include "jpeg/idct.cuh"

#include "jpeg/bit_reader.cuh"

namespace {

/* An end of block moves this far from the last coefficient, and a bad code further. */
constexpr int ZIGZAG_REACH = 3 * BLOCK_SIZE;

struct Workspace {
    Steps table;
    /* Indices past the block's end mean its last coefficient, as in libjpeg for an overlong run. */
    PlaneJob::Slot slots[ZIGZAG_REACH];
    Coefficients blocks[IDCT_THREADS];
};

/* Fills this thread's block with its dequantised AC values. A symbol with no value stores a 0 where
 * there is one already, which is cheaper than a branch. */
DEVICE Magnitudes decode_ac(Workspace &work, const HuffmanCode *code, BitReader reader)
{
    int16_t *values = work.blocks[threadIdx.x].values;
    clear_coefficients(work.blocks[threadIdx.x]);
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

/* False: the block is not safe. */
template <bool HAS_SEVERAL_OUTPUTS>
DEVICE bool decode_block(const PlaneJob &job, Workspace &work, int which, int x, int y)
{
    const ScanJob &scan = *job.head.scan;
    PlaneOutput output = job.outputs[0];
    BlockHead head = find_head(job.head, job.first_column + x, job.first_row + y);
    int dc = static_cast<int16_t>(head.dc_sum) * work.slots[0].quantiser;
    if (output.block_side == 1)
        return write_mean(dc, output.image, x, y);
    Magnitudes ac =
        decode_ac(work, &scan.huffman.codes[which], reader_at(scan.stream, head.ac_start));
#pragma unroll 1
    for (int next = 1;; output = job.outputs[next++]) {
        if (!write_samples(work.blocks[threadIdx.x], dc, ac, output.block_side, output.image, x, y))
            return false;
        if (!HAS_SEVERAL_OUTPUTS || next == job.output_count)
            return true;
    }
}

/* The loop over outputs takes registers, so the usual batch has a kernel without it. */
template <bool HAS_SEVERAL_OUTPUTS>
__global__ void __launch_bounds__(IDCT_THREADS) decode_planes(IdctParams params)
{
    __shared__ Workspace work;
    Tile tile = this_tile(params.map);
    const PlaneJob &job = params.jobs[tile.picture];
    if (!is_indexed(*job.head.scan))
        return;
    int which = job.head.first_in_mcu ? CHROMA_AC : LUMA_AC;
    block_copy(&work.table, &job.head.scan->huffman.tables[which]);
    for (int zigzag = static_cast<int>(threadIdx.x); zigzag < ZIGZAG_REACH; zigzag += IDCT_THREADS)
        work.slots[zigzag] = job.slots[min(zigzag, BLOCK_SIZE - 1)];
    __syncthreads();

    uint32_t index = tile.index * IDCT_THREADS + threadIdx.x;
    int x = static_cast<int>(index % job.columns), y = static_cast<int>(index / job.columns);
    if (index < job.block_count && !decode_block<HAS_SEVERAL_OUTPUTS>(job, work, which, x, y))
        *job.head.scan->declined = 1;
}

} // namespace

bool idct_record(Recorder *recorder, Staged<PlaneJob> jobs, int count)
{
    bool several = false;
    for (int i = 0; i < count; i++)
        several |= jobs.host[i].output_count > 1;
    return launch_planes(recorder, several ? decode_planes<true> : decode_planes<false>, jobs,
                         count);
}
