/* Stencils that do not separate. A thread weighs its pixel's window in a shared tile with a halo;
 * all threads want the same weight at the same time, which suits the constant bank. */
#include "means.cuh"
#include "records.cuh"

struct StencilParams {
    Jobs<> jobs;
    StencilOp op;
};

constexpr int HALO_SIDE = PIXEL_TILE_SIDE + MAX_STENCIL_SIZE - 1;

/* One pixel's neighbours, counted from the top left. */
struct Window {
    const uint32_t *corner;

    __device__ __forceinline__ uint32_t at(int x, int y) const
    {
        return corner[y * HALO_SIDE + x];
    }
};

/* Calls add(weight, pixel) for the whole window. */
template <class Add>
DEVICE void weigh_window(const StencilOp &op, Window window, Add add)
{
    for (int y = 0; y < op.height; y++)
        for (int x = 0; x < op.width; x++)
            add(op.weights[y * op.width + x], window.at(x, y));
}

/* What colour c of a neighbour counts as: with alpha, times the centre's. */
template <int CHANNELS>
DEVICE int stand_in(uint32_t centre, uint32_t neighbour, int c)
{
    if (!has_alpha(CHANNELS))
        return (int)byte_of(neighbour, c);
    return stand_in_scaled((int)byte_of(centre, c), (int)byte_of(centre, CHANNELS - 1),
                           (int)byte_of(neighbour, c), (int)byte_of(neighbour, CHANNELS - 1));
}

template <int CHANNELS>
DEVICE uint32_t average(const StencilOp &op, Window window)
{
    Sums<CHANNELS> sums = {};
    weigh_window(op, window, [&](uint32_t weight, uint32_t pixel) {
        Sums<CHANNELS> weighed = weigh_by_alpha<CHANNELS>(pixel);
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
            sums.of[c] += weight * weighed.of[c];
    });
    return averaged_pixel(sums, [](uint32_t sum) { return round_divide(sum, 1 << STENCIL_SHIFT); });
}

template <int CHANNELS>
DEVICE uint32_t linear(const StencilOp &op, Window window)
{
    uint32_t centre = window.at(op.width / 2, op.height / 2);
    int64_t sums[CHANNELS] = {};
    weigh_window(op, window, [&](int32_t weight, uint32_t pixel) {
#pragma unroll
        for (int c = 0; c < colour_count(CHANNELS); c++)
            sums[c] += (int64_t)weight * stand_in<CHANNELS>(centre, pixel, c);
    });
    uint8_t bytes[WORD_BYTES];
    unpack_word(centre, bytes);
#pragma unroll
    for (int c = 0; c < colour_count(CHANNELS); c++)
        bytes[c] = has_alpha(CHANNELS)
                       ? stencil_stand_in_sample(sums[c], op.offset, bytes[CHANNELS - 1])
                       : stencil_sample(sums[c], op.offset);
    return pack_word(bytes);
}

/* The gradient of gray with alpha. */
DEVICE uint32_t gradient(Window window)
{
    uint32_t centre = window.at(1, 1);
    auto at = [&](int x, int y) { return stand_in<2>(centre, window.at(x, y), 0); };
    int gx = at(2, 0) + 2 * at(2, 1) + at(2, 2) - (at(0, 0) + 2 * at(0, 1) + at(0, 2));
    int gy = at(0, 2) + 2 * at(1, 2) + at(2, 2) - (at(0, 0) + 2 * at(1, 0) + at(2, 0));
    uint32_t alpha = byte_of(centre, 1);
    return gradient_stand_in_length(gx, gy, (int)alpha) | alpha << 8;
}

template <int CHANNELS>
static __global__ void __launch_bounds__(PIXEL_THREADS)
    stencil_kernel(GRID_CONSTANT StencilParams params)
{
    __shared__ uint32_t halo[HALO_SIDE * HALO_SIDE];
    const StencilOp &op = params.op;
    Placed<> job = this_job(params.jobs);
    visit_halo(job, op.width, op.height, BORDER_REFLECT,
               [&](int column, int row, const uint8_t *source, int x) {
                   halo[row * HALO_SIDE + column] = load_pixel<CHANNELS>(source, x);
               });
    __syncthreads();
    make_pixels<CHANNELS>(job, [&](int x, int y) {
        Window window = {&halo[(y - job.top) * HALO_SIDE + x - job.left]};
        if (CHANNELS == 2 && op.rule == STENCIL_GRADIENT)
            return gradient(window);
        return op.rule == STENCIL_AVERAGE ? average<CHANNELS>(op, window)
                                          : linear<CHANNELS>(op, window);
    });
}

bool record_stencil(Recorder *recorder, const OpWork *works, int count)
{
    StencilParams params = {{}, works[0].op->stencil};
    if (params.op.rule == STENCIL_GRADIENT) {
        if (works[0].in.shape.channels == 1)
            return record_opaque_gradient(recorder, works, count);
        params.op.width = params.op.height = 3;
    }
    auto kernel = FOR_CHANNELS(stencil_kernel, works[0].in.shape.channels);
    return stage_jobs(recorder, works, count, PIXEL_TILE, &params.jobs) &&
           launch_tiles(recorder, kernel, PIXEL_THREADS, params);
}
