/* Both passes of an RGB resampling in one kernel, on the tensor cores. A warp goes down a strip
 * of 16 outputs. It resamples 16 rows across at a time into a ring in shared memory, and makes 8
 * rows of the output as soon as the ring holds their inputs. */
#include "resample_tensor.cuh"

#include "resample_matrices.cuh"
#include "resample_passes.cuh"
#include "rows.cuh"

namespace {

/* Gray pictures gain nothing here on an H200. */
constexpr int CHANNELS = 3;

constexpr int THREADS = 128, STRIPS = THREADS / WARP;
/* Each tile resamples the rows around it again, so it is tall. */
constexpr TileSize TILE = {STRIPS * Across::GROUP, 128};
static_assert(TILE.height <= WARP * Down::GROUP, "a warp has a thread for each group of rows");

constexpr int TURN_ROWS = 16; /* that go across at once */
constexpr int RING_QUADS = 32, MAX_DOWN_STEPS = 3;
static_assert(MAX_DOWN_STEPS * Down::STEP + TURN_ROWS <= RING_QUADS * QUAD,
              "a turn overwrites no row that is still needed");

struct TensorJob : Job {
    MatrixAxis<Across> x;
    MatrixAxis<Down> y;
};

struct TensorParams {
    Jobs<TensorJob> jobs;
};

constexpr uint32_t FILL_THREADS = 256, FILL_BLOCKS = 4; /* for each picture */

__global__ void __launch_bounds__(FILL_THREADS) fill_matrices(GRID_CONSTANT TensorParams params)
{
    TensorJob job = params.jobs.table[blockIdx.x / FILL_BLOCKS];
    uint32_t start = blockIdx.x % FILL_BLOCKS * FILL_THREADS + threadIdx.x;
    job.x.fill(start, FILL_BLOCKS * FILL_THREADS);
    job.y.fill(start, FILL_BLOCKS * FILL_THREADS);
}

/* A warp's shared memory. A team has two neighbouring columns of the strip. */
struct alignas(CHUNK_BYTES) Strip {
    /* A word is four rows of one column. The padding keeps the teams in different banks. */
    uint2 ring[CHANNELS][WARP / TEAM][RING_QUADS + TEAM];
    uint16_t finished[Down::GROUP][WARP / TEAM][CHANNELS];

    __device__ __forceinline__ uint2 &quad(int channel, int top)
    {
        return ring[channel][this_team()][((uint32_t)top / QUAD + place_in_team()) % RING_QUADS];
    }
};

DEVICE SumFragment halves()
{
    return {{RESAMPLE_HALF, RESAMPLE_HALF, RESAMPLE_HALF, RESAMPLE_HALF}};
}

DEVICE SumFragment shift_and_add(const SumFragment &higher, const SumFragment &addend)
{
    SumFragment result;
#pragma unroll
    for (int i = 0; i < 4; i++)
        result.sums[i] = (higher.sums[i] << 8) + addend.sums[i];
    return result;
}

DEVICE int32_t rounded(const SumFragment &sum, int index)
{
    return (int32_t)sum.sums[index] >> RESAMPLE_SHIFT;
}

template <class Fragment>
DEVICE Fragment load_fragment(const Fragment (&fragments)[WARP])
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(fragments));
#endif
    return fragments[threadIdx.x % WARP];
}

/* The weights across for one strip. Most strips take one step, which then stays in registers. */
struct StripWeights {
    InputSpan columns;
    const StepWeights<Across> *steps;
    LeftFragment bytes[WEIGHT_BYTES][Across::PRODUCTS];

    __device__ __forceinline__ void load(int step)
    {
#pragma unroll
        for (int i = 0; i < WEIGHT_BYTES * Across::PRODUCTS; i++)
            bytes[i / 2][i % 2] = load_fragment(steps[step].bytes[i / 2][i % 2]);
    }
};

template <Signs SIGNS>
DEVICE void add_products(SumFragment &to, const LeftFragment (&weights)[Across::PRODUCTS],
                         const RightFragment (&samples)[Across::PRODUCTS])
{
#pragma unroll
    for (int i = 0; i < Across::PRODUCTS; i++)
        add_product<SIGNS>(to, weights[i], samples[i]);
}

/* Adds one step of eight rows, of which each team has loaded one. */
DEVICE void add_step_across(SumFragment (&totals)[CHANNELS], const Chunks<CHANNELS> &pixels,
                            const LeftFragment (&weights)[WEIGHT_BYTES][Across::PRODUCTS])
{
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        RightFragment samples[Across::PRODUCTS];
#pragma unroll
        for (int i = 0; i < CHUNK_WORDS; i++)
            samples[i / 2].words[i % 2] = channel_of_quad<CHANNELS>(&pixels.words[i * CHANNELS], c);
        SumFragment sum = {};
        add_products<Signs::LEFT>(sum, weights[2], samples);
        sum = shift_and_add(sum, {});
        add_products<Signs::NEITHER>(sum, weights[1], samples);
        totals[c] = shift_and_add(sum, totals[c]);
        add_products<Signs::NEITHER>(totals[c], weights[0], samples);
    }
}

/* The last 16 pixels of a row may end two chunks behind it. */
static_assert(2 * CHUNK_BYTES <= READ_SLACK, "the last row needs slack after it");

/* Puts TURN_ROWS rows from `top` on into the ring. Loads past what the strip needs are moved back,
 * and meet zero weights. The rows are dealt out so that each thread ends up with four in a row. */
DEVICE void turn_across(Strip &strip, const Image &in, StripWeights &weights, int top)
{
    constexpr int HALF_TURNS = 2;
    const uint8_t *rows[HALF_TURNS];
    SumFragment totals[HALF_TURNS][CHANNELS];
#pragma unroll
    for (int half = 0; half < HALF_TURNS; half++) {
        int y = top + this_team() / 2 * QUAD + half * 2 + this_team() % 2;
        rows[half] = row_of(in, min_int(y, in.shape.height - 1));
#pragma unroll
        for (SumFragment &total : totals[half])
            total = halves();
    }

    int left = weights.columns.begin, last = (weights.columns.end - 1) & -Across::ALIGNMENT;
#pragma unroll 1
    for (int step = 1;; step++) {
        uint32_t offset = min_int(left + place_in_team() * Across::ALIGNMENT, last) * CHANNELS;
        Chunks<CHANNELS> pixels[HALF_TURNS];
#pragma unroll
        for (int i = 0; i < HALF_TURNS * CHANNELS; i++)
            load_chunk(rows[i / CHANNELS] + offset + i % CHANNELS * CHUNK_BYTES,
                       &pixels[i / CHANNELS].words[i % CHANNELS * CHUNK_WORDS]);
#pragma unroll
        for (int half = 0; half < HALF_TURNS; half++)
            add_step_across(totals[half], pixels[half], weights.bytes);
        left += Across::STEP;
        if (left <= last || step > 1)
            weights.load(left <= last ? step : 0);
        if (left > last)
            break;
    }

#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
        const SumFragment &upper = totals[0][c], &lower = totals[1][c];
        strip.quad(c, top) = {pack_clamped({rounded(upper, 0), rounded(upper, 1), rounded(lower, 0),
                                            rounded(lower, 1)}),
                              pack_clamped({rounded(upper, 2), rounded(upper, 3), rounded(lower, 2),
                                            rounded(lower, 3)})};
    }
}

/* Finishes a group of rows. What the ring holds past `rows` meets zero weights. */
DEVICE void turn_down(Strip &strip, InputSpan rows, const StepWeights<Down> *step)
{
    SumFragment totals[CHANNELS];
#pragma unroll
    for (SumFragment &total : totals)
        total = halves();
    int top = rows.begin;
#pragma unroll 1
    do {
        RightFragment weights[WEIGHT_BYTES];
#pragma unroll
        for (int byte = 0; byte < WEIGHT_BYTES; byte++)
            weights[byte] = load_fragment(step->bytes[byte]);
#pragma unroll
        for (int c = 0; c < CHANNELS; c++) {
            uint2 upper = strip.quad(c, top), lower = strip.quad(c, top + TEAM * QUAD);
            LeftFragment samples = {{upper.x, upper.y, lower.x, lower.y}};
            SumFragment sum = {};
            add_product<Signs::RIGHT>(sum, samples, weights[2]);
            sum = shift_and_add(sum, {});
            add_product<Signs::NEITHER>(sum, samples, weights[1]);
            totals[c] = shift_and_add(sum, totals[c]);
            add_product<Signs::NEITHER>(totals[c], samples, weights[0]);
        }
        step++;
    } while ((top += Down::STEP) < rows.end);

    /* A thread has two pixels in each of two rows. */
#pragma unroll
    for (int i = 0; i < 2 * CHANNELS; i++) {
        int row = i / CHANNELS, pair = i % CHANNELS;
        auto sample = [&](int k) { return rounded(totals[k % CHANNELS], k / CHANNELS * 2 + row); };
        strip.finished[2 * place_in_team() + row][this_team()][pair] =
            (uint16_t)pack_clamped({sample(2 * pair), sample(2 * pair + 1), 0, 0});
    }
}

DEVICE void store_finished(const Strip &strip, const Image &out, int left, int top)
{
    int chunk = (int)(threadIdx.x % WARP);
    if (chunk >= Down::GROUP * CHANNELS)
        return;
    Chunk bytes = reinterpret_cast<const Chunk *>(strip.finished)[chunk];
    store_aligned(out, left * CHANNELS + chunk % CHANNELS * CHUNK_BYTES, top + chunk / CHANNELS,
                  bytes.words);
}

__global__ void __launch_bounds__(THREADS, 4) resample_strips(GRID_CONSTANT TensorParams params)
{
    __shared__ Strip strips[STRIPS];
    Strip &strip = strips[threadIdx.x / WARP];
    auto job = this_job(params.jobs);
    int column = job.left / Across::GROUP + (int)(threadIdx.x / WARP);
    if (column * Across::GROUP >= job.x.outputs)
        return;
    StripWeights across = {job.x.span(column), &job.x.weights[column * job.x.steps], {}};
    across.load(0);

    /* Each thread looks up one group's rows, so that no turn waits for that. */
    int first = job.top / Down::GROUP;
    int end = ceil_div(min_int(job.top + params.jobs.tile.height, job.y.outputs), Down::GROUP);
    InputSpan own = job.y.span(min_int(first + (int)(threadIdx.x % WARP), end - 1));
    for (int group = first, ring_end = 0; group < end; group++) {
        InputSpan rows = {__shfl_sync(WHOLE_WARP, own.begin, group - first),
                          __shfl_sync(WHOLE_WARP, own.end, group - first)};
        for (ring_end = max_int(ring_end, rows.begin); ring_end < rows.end; ring_end += TURN_ROWS)
            turn_across(strip, job.in, across, ring_end);
        __syncwarp();
        turn_down(strip, rows, &job.y.weights[group * job.y.steps]);
        __syncwarp();
        store_finished(strip, job.out, column * Across::GROUP, group * Down::GROUP);
    }
}

template <class Direction>
bool plan_axis(Recorder *recorder, const ResampleAxis &axis, int outputs, int steps,
               MatrixAxis<Direction> *to)
{
    to->outputs = outputs;
    to->steps = steps;
    to->weights = recorder_take<StepWeights<Direction>>(recorder, to->weight_count());
    return share_axis(recorder, axis, outputs, &to->axis);
}

} // namespace

bool tensor_works_add(TensorWorks *taken, const Recorder *recorder, const OpWork &work)
{
    const ResampleOp &op = work.op->resample;
    if (recorder_architecture(recorder) < TENSOR_ARCHITECTURE || !op.x.taps || !op.y.taps ||
        op.vertical_first || op.nearest || work.in.shape.channels != CHANNELS)
        return false;
    int steps = count_steps<Down>(op.y, work.out.shape.height);
    if (steps > MAX_DOWN_STEPS)
        return false;
    taken->works[taken->count] = work;
    taken->steps_down[taken->count++] = steps;
    return true;
}

bool record_tensor_resample(Recorder *recorder, const TensorWorks &taken)
{
    auto describe = [&](TensorJob &job, int index) {
        const ResampleOp &op = taken.works[index].op->resample;
        Shape out = job.out.shape;
        return plan_axis(recorder, op.x, out.width, count_steps<Across>(op.x, out.width), &job.x) &&
               plan_axis(recorder, op.y, out.height, taken.steps_down[index], &job.y);
    };
    TensorParams params;
    Grid filling = {taken.count * FILL_BLOCKS, FILL_THREADS};
    return stage_jobs(recorder, taken.works, taken.count, TILE, &params.jobs, describe) &&
           recorder_launch(recorder, fill_matrices, filling, params) &&
           launch_tiles(recorder, resample_strips, THREADS, params);
}
