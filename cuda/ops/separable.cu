/* Separable filters of any size, with or without alpha; small ones have faster ways.
 *
 * A block filters down the columns of its tile and of the halo on both sides into shared memory,
 * and then across. In both passes a thread makes eight neighbouring outputs, so that each value it
 * reads serves eight times, and all threads step through the taps together, in the constant bank.
 */
#include "means.cuh"
#include "records.cuh"
#include "small_alpha_blur.cuh"
#include "small_filter.cuh"

constexpr int OUTPUTS = 8;
constexpr int TILE_WIDTH = 128;
constexpr int THREADS = TILE_WIDTH;
constexpr uint32_t TAP_TOTAL = 1 << TAP_SHIFT;

struct Taps {
    int size;
    uint32_t padded[MAX_FILTER_SIZE + 2 * (OUTPUTS - 1)]; /* with OUTPUTS - 1 zeros at each end */
};

struct SeparableParams {
    Jobs<> jobs;
    Border border;
    int32_t sharpen;
    Taps across, down;
};

/* Odd, so that a warp's eight rows and four groups of outputs fall into 32 different banks. */
PORTABLE int shared_pitch(const Taps &across)
{
    return TILE_WIDTH + across.size;
}

/* Output i weighs the inputs read(i) to read(i + taps.size - 1). */
template <int CHANNELS, class Read>
DEVICE void filter_line(const Taps &taps, Sums<CHANNELS> (&outputs)[OUTPUTS], Read read)
{
#pragma unroll 4
    for (int at = 0; at < taps.size + OUTPUTS - 1; at++) {
        Sums<CHANNELS> input = read(at);
#pragma unroll
        for (int i = 0; i < OUTPUTS; i++)
#pragma unroll
            for (int c = 0; c < CHANNELS; c++)
                outputs[i].of[c] += taps.padded[at + OUTPUTS - 1 - i] * input.of[c];
    }
}

/* `lines` has a line for each channel of each of the tile's rows. */
template <int CHANNELS>
DEVICE void filter_columns(const SeparableParams &params, const Placed<> &job, uint32_t *lines)
{
    Shape shape = job.in.shape;
    int pitch = shared_pitch(params.across);
    int columns = min_int(TILE_WIDTH, shape.width - job.left) + params.across.size - 1;
    int left = job.left - params.across.size / 2;
    int top = job.top - params.down.size / 2;
    for (int column = threadIdx.x; column < columns; column += THREADS) {
        int x = border_index(params.border, left + column, shape.width);
        Sums<CHANNELS> sums[OUTPUTS] = {};
        filter_line(params.down, sums, [&](int row) {
            int y = border_index(params.border, top + row, shape.height);
            return weigh_by_alpha<CHANNELS>(load_pixel<CHANNELS>(row_of(job.in, y), x));
        });
#pragma unroll
        for (int row = 0; row < OUTPUTS; row++)
#pragma unroll
            for (int c = 0; c < CHANNELS; c++)
                lines[(c * OUTPUTS + row) * pitch + column] = sums[row].of[c];
    }
}

template <int CHANNELS>
DEVICE uint32_t finish_pixel(const Sums<CHANNELS> &sums, int32_t sharpen, const uint8_t *row, int x)
{
    auto mean = [](uint32_t sum) { return round_divide(sum, TAP_TOTAL * TAP_TOTAL); };
    if (sharpen <= 0)
        return averaged_pixel(sums, mean);
    return compared_pixel(load_pixel<CHANNELS>(row, x), sums, mean, [&](int centre, int around) {
        return sharpen_sample(centre, around, sharpen);
    });
}

template <int CHANNELS>
static __global__ void __launch_bounds__(THREADS)
    separable_kernel(GRID_CONSTANT SeparableParams params)
{
    uint32_t *lines = dynamic_shared<uint32_t>();
    Placed<> job = this_job(params.jobs);
    filter_columns<CHANNELS>(params, job, lines);
    __syncthreads();

    int row = threadIdx.x % OUTPUTS;
    int column = (int)(threadIdx.x / OUTPUTS) * OUTPUTS;
    int x = job.left + column;
    int y = job.top + row;
    if (!contains(job.out.shape, x, y))
        return;
    int pitch = shared_pitch(params.across);
    Sums<CHANNELS> sums[OUTPUTS] = {};
    filter_line(params.across, sums, [&](int at) {
        Sums<CHANNELS> input;
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
            input.of[c] = lines[(c * OUTPUTS + row) * pitch + column + at];
        return input;
    });

    uint32_t pixels[OUTPUTS];
#pragma unroll
    for (int i = 0; i < OUTPUTS; i++)
        pixels[i] = finish_pixel(sums[i], params.sharpen, row_of(job.in, y),
                                 min_int(x + i, job.in.shape.width - 1));
    store_group<CHANNELS>(job.out, x, y, pixels);
}

/* An axis that is not filtered has a single tap. */
static Taps taps_along(const SeparableOp &op, bool filtered)
{
    Taps taps = {filtered ? op.size : 1, {}};
    for (int i = 0; i < taps.size; i++)
        taps.padded[OUTPUTS - 1 + i] = filtered ? op.taps[i] : TAP_TOTAL;
    return taps;
}

static uint32_t tap_at(const Taps &taps, int from_centre)
{
    return taps.padded[OUTPUTS - 1 + taps.size / 2 + from_centre];
}

static SmallFilter as_small_filter(const SeparableOp &op, const Taps &across, const Taps &down)
{
    /* A centre tap that stands alone does not fit a byte, so the taps down take over its factor. */
    uint32_t moved = tap_at(across, 0) == TAP_TOTAL ? TAP_TOTAL : 1;
    SmallFilter filter = {op.size / 2, op.border, op.sharpen, {}, {}};
    for (int away = 0; away <= filter.radius; away++) {
        filter.across[away] = (uint8_t)(tap_at(across, away) / moved);
        filter.down[away] = tap_at(down, away) * moved << (SMALL_FILTER_SHIFT - 2 * TAP_SHIFT);
    }
    return filter;
}

static SmallAlphaBlur as_small_alpha_blur(const SeparableOp &op, const Taps &across,
                                          const Taps &down)
{
    SmallAlphaBlur blur = {op.size / 2, op.border, {}, {}};
    for (int away = 0; away <= blur.radius; away++) {
        blur.across[away] = tap_at(across, away);
        blur.down[away] = tap_at(down, away);
    }
    return blur;
}

bool record_separable(Recorder *recorder, const OpWork *works, int count)
{
    const SeparableOp &op = works[0].op->separable;
    int channels = works[0].in.shape.channels;
    SeparableParams params = {
        {}, op.border, op.sharpen, taps_along(op, op.along_x), taps_along(op, op.along_y)};
    if (!has_alpha(channels) && op.size / 2 <= MAX_SMALL_RADIUS)
        return record_small_filter(recorder, works, count,
                                   as_small_filter(op, params.across, params.down));
    if (op.sharpen <= 0 && op.size / 2 <= MAX_SMALL_ALPHA_RADIUS)
        return record_small_alpha_blur(recorder, works, count,
                                       as_small_alpha_blur(op, params.across, params.down));

    size_t shared_bytes = sizeof(uint32_t) * channels * OUTPUTS * shared_pitch(params.across);
    return stage_jobs(recorder, works, count, {TILE_WIDTH, OUTPUTS}, &params.jobs) &&
           launch_tiles(recorder, FOR_CHANNELS(separable_kernel, channels), THREADS, params,
                        shared_bytes);
}
