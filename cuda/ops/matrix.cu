/* The channel matrix, on runs of pixels. Its weights are operands straight from the constant bank,
 * and one instruction clamps and packs two channels. */
#include "ops/rounding.h"
#include "records.cuh"
#include "runs.cuh"

struct MatrixParams {
    Jobs<> jobs;
    MatrixOp op;
};

template <int IN, int OUT>
static __global__ void __launch_bounds__(RUN_THREADS)
    matrix_kernel(GRID_CONSTANT MatrixParams params)
{
    map_pixels<IN, OUT>(this_job(params.jobs), [&](uint32_t pixel) {
        int32_t values[WORD_BYTES] = {};
#pragma unroll
        for (int c = 0; c < OUT; c++) {
            int32_t sum = params.op.offsets[c];
#pragma unroll
            for (int k = 0; k < IN; k++)
                sum += params.op.weights[c][k] * extract_byte(pixel, k);
            values[c] = round_shift(sum, MATRIX_SHIFT);
        }
        return pack_clamped(values);
    });
}

using MatrixKernel = void (*)(MatrixParams);

template <int IN>
static MatrixKernel kernel_from(int out_channels)
{
    const MatrixKernel kernels[] = {matrix_kernel<IN, 1>, matrix_kernel<IN, 2>,
                                    matrix_kernel<IN, 3>, matrix_kernel<IN, 4>};
    return kernels[out_channels - 1];
}

bool record_matrix(Recorder *recorder, const OpWork *works, int count)
{
    const Op *op = works[0].op;
    MatrixKernel kernel = FOR_CHANNELS(kernel_from, op->in.channels)(op->out.channels);
    MatrixParams params = {{}, op->matrix};
    return stage_jobs(recorder, works, count, run_tile(op->in.channels), &params.jobs) &&
           launch_tiles(recorder, kernel, RUN_THREADS, params);
}
