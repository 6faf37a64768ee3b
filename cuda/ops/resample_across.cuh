/* The pass across of a resampling without alpha. A thread makes one column of several rows. It
 * reads four pixels at a time in aligned words, and a small kernel has split its weights to match:
 * their low 16 bits and their signed top byte each fit a dot product instruction, and the two sums
 * together are exact. */
#pragma once

#include "pixels.cuh"
#include "resample_passes.cuh"

constexpr int LOW_BITS = 16;

/* No filter has a weight of 2 or more, so each fits 24 bits. */
struct alignas(CHUNK_BYTES) QuadWeights {
    uint32_t low[2], top;
};

/* A window may start up to three pixels into its first quad. */
PORTABLE int quad_count(int taps)
{
    return ceil_div(taps + QUAD - 1, QUAD);
}

template <class Source>
struct AcrossJob : PassJob {
    Source source;
    QuadWeights *quads; /* the first quad of every output, then the second... */
};

template <class Source>
struct AcrossParams {
    Jobs<AcrossJob<Source>> jobs;
};

constexpr int SPLIT_THREADS = 256;
constexpr int SPLIT_BLOCKS = 8; /* for each picture */

template <class Source>
static __global__ void __launch_bounds__(SPLIT_THREADS)
    split_weights_kernel(GRID_CONSTANT AcrossParams<Source> params)
{
    AcrossJob<Source> job = params.jobs.table[blockIdx.x / SPLIT_BLOCKS];
    int outputs = job.out.shape.width;
    int start = (int)(blockIdx.x % SPLIT_BLOCKS * SPLIT_THREADS + threadIdx.x);
    for (int i = start; i < outputs * quad_count(job.axis.taps);
         i += SPLIT_BLOCKS * SPLIT_THREADS) {
        int x = i % outputs;
        int first_tap = i / outputs * QUAD - __ldg(&job.axis.first[x]) % QUAD;
        uint32_t weights[QUAD];
        load_quad_weights(job.axis, x, first_tap, weights);
        job.quads[i] = {{pack_pixels<2>(&weights[0], 0), pack_pixels<2>(&weights[2], 0)},
                        gather_bytes(weights[0], weights[1], weights[2], weights[3], LOW_BITS / 8)};
    }
}

/* One output sample's sum, in two parts. The low one may wrap, as the whole fits int32. */
struct SplitSum {
    uint32_t low;
    int32_t top;

    __device__ __forceinline__ void add(uint32_t samples, const Chunk &weights)
    {
        low = dot_halves(samples, weights.words[0], weights.words[1], low);
        top = dot_signed_bytes(samples, weights.words[2], top);
    }

    __device__ __forceinline__ int32_t rounded() const
    {
        return (int32_t)(low + ((uint32_t)top << LOW_BITS)) >> RESAMPLE_SHIFT;
    }
};

/* In each of its turns a thread makes a few rows at once, which share their loads of weights. */
constexpr int ACROSS_THREADS = 128;
constexpr int ACROSS_TURNS = 4;

PORTABLE constexpr int rows_at_once(int channels)
{
    return channels == 1 ? 8 : 4;
}

/* Zero weights may reach up to six pixels past a row's end. */
static_assert((size_t)(2 * QUAD - 2) * 3 <= READ_SLACK, "the last row needs slack after it");

/* Makes a pixel from each of `rows`, which start at the first quad of its window. */
template <int CHANNELS, int ROWS, class Cursor>
DEVICE void resample_rows(Cursor (&rows)[ROWS], const QuadWeights *quads, int taps,
                          uint32_t outputs, uint32_t (&pixels)[ROWS])
{
    /* Not by member initialisers: nvcc 13.0 applies them to such an array's first element alone. */
    SplitSum sums[ROWS][CHANNELS];
#pragma unroll
    for (int i = 0; i < ROWS * CHANNELS; i++)
        sums[i / CHANNELS][i % CHANNELS] = {RESAMPLE_HALF, 0};
    int left = quad_count(taps);
#pragma unroll 2
    do {
        Chunk weights;
        load_chunk(quads, weights.words);
        quads += outputs;
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            uint32_t quad[CHANNELS];
#pragma unroll
            for (int i = 0; i < CHANNELS; i++)
                quad[i] = rows[row].word(i);
            rows[row].move(CHANNELS, 0);
#pragma unroll
            for (int c = 0; c < CHANNELS; c++)
                sums[row][c].add(channel_of_quad<CHANNELS>(quad, c), weights);
        }
    } while (--left > 0);

#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        int32_t values[WORD_BYTES] = {};
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
            values[c] = sums[row][c].rounded();
        pixels[row] = pack_clamped(values);
    }
}

/* Threads past the picture's edge repeat its last column or row, which spares them a branch. */
template <int CHANNELS, class Source>
static __global__ void __launch_bounds__(ACROSS_THREADS)
    across_kernel(GRID_CONSTANT AcrossParams<Source> params)
{
    constexpr int ROWS = rows_at_once(CHANNELS);
    constexpr int TURN_ROWS = ACROSS_THREADS / WARP * ROWS;
    auto job = this_job(params.jobs);
    Shape shape = job.out.shape;
    int x = job.left + (int)(threadIdx.x % WARP);
    PixelColumn<CHANNELS> column(job.out, x);
    x = min_int(x, shape.width - 1);
    int offset = (__ldg(&job.axis.first[x]) & -QUAD) * CHANNELS;

    int bottom = min_int(job.top + ACROSS_TURNS * TURN_ROWS, shape.height);
#pragma unroll 1
    for (int top = job.top + (int)(threadIdx.x / WARP) * ROWS; top < bottom; top += TURN_ROWS) {
        typename Source::Cursor rows[ROWS];
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            rows[row] =
                job.source.cursor(job.in, offset, job.first_row + min_int(top + row, bottom - 1));
        uint32_t pixels[ROWS];
        resample_rows<CHANNELS>(rows, &job.quads[x], job.axis.taps, shape.width, pixels);
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            column.store(min_int(top + row, bottom - 1), pixels[row]);
    }
}

template <class Source>
static bool record_across(Recorder *recorder, const OpWork *works, int count, const PassJob *passes)
{
    auto describe = [&](AcrossJob<Source> &job, int index) {
        static_cast<PassJob &>(job) = passes[index];
        size_t quads = size_mul(job.out.shape.width, quad_count(job.axis.taps));
        job.quads = recorder_take<QuadWeights>(recorder, quads);
        job.source.open(recorder, job.in);
        return true;
    };
    int channels = works[0].in.shape.channels;
    TileSize tile = {WARP, ACROSS_TURNS * ACROSS_THREADS / WARP * rows_at_once(channels)};
    Grid split_grid = {(uint32_t)count * SPLIT_BLOCKS, SPLIT_THREADS};
    auto kernel = channels == 1 ? across_kernel<1, Source> : across_kernel<3, Source>;
    AcrossParams<Source> params;
    return stage_jobs(recorder, works, count, tile, &params.jobs, describe) &&
           recorder_launch(recorder, split_weights_kernel<Source>, split_grid, params) &&
           launch_tiles(recorder, kernel, ACROSS_THREADS, params);
}
