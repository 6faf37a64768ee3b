/* Dropping alpha over a background, on runs of pixels. */
#include "ops/blend.h"
#include "records.cuh"
#include "runs.cuh"

struct FlattenParams {
    Jobs<> jobs;
    FlattenOp op;
};

template <int COLOURS>
static __global__ void __launch_bounds__(RUN_THREADS)
    flatten_kernel(GRID_CONSTANT FlattenParams params)
{
    map_pixels<COLOURS + 1, COLOURS>(this_job(params.jobs), [&](uint32_t pixel) {
        uint32_t alpha = byte_of(pixel, COLOURS);
        uint8_t flat[WORD_BYTES] = {};
#pragma unroll
        for (int c = 0; c < COLOURS; c++)
            flat[c] = blend_over_opaque(byte_of(pixel, c), alpha, params.op.background[c]);
        return pack_word(flat);
    });
}

bool record_flatten(Recorder *recorder, const OpWork *works, int count)
{
    const Op *op = works[0].op;
    auto kernel = op->out.channels == 1 ? flatten_kernel<1> : flatten_kernel<3>;
    FlattenParams params = {{}, op->flatten};
    return stage_jobs(recorder, works, count, run_tile(op->in.channels), &params.jobs) &&
           launch_tiles(recorder, kernel, RUN_THREADS, params);
}
