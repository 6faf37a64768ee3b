/* Conversion to sRGB, on runs of pixels. The lanes of a warp ask for different entries, so the
 * curves move to shared memory. They are nearly as large as a tile of runs, so a block makes
 * several such tiles. A grid's nodes are too many for that, and are read through the cache. */
#include "ops/colour.h"
#include "records.cuh"
#include "runs.cuh"

constexpr int ROUNDS = 2;

struct ColourParams {
    Jobs<> jobs;
    ColourOp op; /* with its tables on the card */
};

template <int CHANNELS, class Convert>
DEVICE void convert_tile(Placed<> job, Convert convert)
{
    constexpr int ROUND_ROWS = RUNS_DOWN * runs_per_thread(CHANNELS);
#pragma unroll 1
    for (int round = 0; round < ROUNDS && job.top < job.out.shape.height; round++) {
        map_pixels<CHANNELS, CHANNELS>(job, [&](uint32_t pixel) {
            return has_alpha(CHANNELS) ? __byte_perm(convert(pixel), pixel, 0x7210)
                                       : convert(pixel);
        });
        job.top += ROUND_ROWS;
    }
}

template <int CHANNELS>
static __global__ void __launch_bounds__(RUN_THREADS)
    curves_kernel(GRID_CONSTANT ColourParams params)
{
    __shared__ ColourCurves curves;
    Placed<> job = this_job(params.jobs);
    block_copy(&curves, params.op.curves);
    __syncthreads();
    convert_tile<CHANNELS>(
        job, [&](uint32_t pixel) { return convert_by_curves(&curves, params.op.weights, pixel); });
}

template <int CHANNELS>
static __global__ void __launch_bounds__(RUN_THREADS) grid_kernel(GRID_CONSTANT ColourParams params)
{
    __shared__ GridPositions positions;
    Placed<> job = this_job(params.jobs);
    block_copy(&positions, &params.op.grid->positions);
    __syncthreads();
    convert_tile<CHANNELS>(job, [&](uint32_t pixel) {
        return convert_by_grid(&positions, params.op.grid->nodes, pixel);
    });
}

bool record_colour(Recorder *recorder, const OpWork *works, int count)
{
    const Op *op = works[0].op;
    const bool with_alpha = has_alpha(op->in.channels);
    ColourParams params = {{}, op->colour};
    auto kernel = with_alpha ? curves_kernel<4> : curves_kernel<3>;
    if (op->colour.grid) {
        kernel = with_alpha ? grid_kernel<4> : grid_kernel<3>;
        params.op.grid = recorder_share(recorder, op->colour.grid, 1);
    } else {
        params.op.curves = recorder_share(recorder, op->colour.curves, 1);
    }
    TileSize tile = run_tile(op->in.channels);
    tile.height *= ROUNDS;
    return (params.op.grid || params.op.curves) &&
           stage_jobs(recorder, works, count, tile, &params.jobs) &&
           launch_tiles(recorder, kernel, RUN_THREADS, params);
}
