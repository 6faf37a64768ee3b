/* Resampling without alpha: a kernel for each pass, with bytes in device memory between them.
 *
 * Down, a thread makes a chunk of one row, all of whose bytes have the same weights. Across, a
 * thread makes one column of several rows. It reads four pixels at a time in aligned words, and a
 * small kernel has split its weights to match: their low 16 bits and their signed top byte each
 * fit a dot product instruction, and the two sums together are exact.
 *
 * The passes read through a `Source`, so that the benchmark can try a texture in its place. */
#pragma once

#include "ops/rounding.h"
#include "pixels.cuh"
#include "resample_passes.cuh"

struct MemorySource {
    void open(Batch * /*batch*/, const Image & /*image*/)
    {
    }

    /* The words of one row, from some byte on. */
    struct Words {
        const uint32_t *first;

        __device__ __forceinline__ uint32_t operator[](int index) const
        {
            return __ldg(&first[index]);
        }

        __device__ __forceinline__ Chunk chunk() const
        {
            Chunk chunk;
            load_chunk(first, chunk.words);
            return chunk;
        }
    };

    __device__ __forceinline__ Words words(Image image, uint32_t offset, int y) const
    {
        image.pixels += offset;
        return {reinterpret_cast<const uint32_t *>(row_of(image, y))};
    }
};

/* The weights of four input pixels that start at a multiple of four. */
constexpr int QUAD = 4;
constexpr int LOW_BITS = 16;

struct alignas(CHUNK_BYTES) QuadWeights {
    uint32_t low[2], top;
};

/* A window may start up to three pixels into its first quad. */
PORTABLE int quad_count(int taps)
{
    return ceil_div(taps + QUAD - 1, QUAD);
}

template <class Source>
struct OpaqueJob : PassJob {
    Source source;
    QuadWeights *quads; /* across only: the first quad of every output, then the second... */
};

template <class Source>
struct OpaqueParams {
    Jobs<OpaqueJob<Source>> jobs;
};

constexpr int RESAMPLE_THREADS = 256;
constexpr int SPLIT_BLOCKS = 8; /* for each picture */

template <class Source>
static __global__ void __launch_bounds__(RESAMPLE_THREADS)
    split_weights_kernel(const __grid_constant__ OpaqueParams<Source> params)
{
    OpaqueJob<Source> job = params.jobs.table[blockIdx.x / SPLIT_BLOCKS];
    int outputs = job.out.shape.width;
    int taps = job.axis.taps;
    int start = (int)(blockIdx.x % SPLIT_BLOCKS * RESAMPLE_THREADS + threadIdx.x);
    for (int i = start; i < outputs * quad_count(taps); i += SPLIT_BLOCKS * RESAMPLE_THREADS) {
        int x = i % outputs;
        int first_tap = i / outputs * QUAD - __ldg(&job.axis.first[x]) % QUAD;
        uint32_t weights[QUAD];
#pragma unroll
        for (int k = 0; k < QUAD; k++) {
            int tap = first_tap + k;
            weights[k] = tap >= 0 && tap < taps ? __ldg(&job.axis.weights[x * taps + tap]) : 0;
        }
        job.quads[i] = {{pack_pixels<2>(&weights[0], 0), pack_pixels<2>(&weights[2], 0)},
                        gather_bytes(weights[0], weights[1], weights[2], weights[3], LOW_BITS / 8)};
    }
}

/* Channel c of a quad of pixels. */
template <int CHANNELS>
DEVICE uint32_t channel_of_quad(const uint32_t (&words)[CHANNELS], int c)
{
    if constexpr (CHANNELS == 1)
        return words[0];
    else if (c == 0)
        return __byte_perm(__byte_perm(words[0], words[1], 0x0630), words[2], 0x5210);
    else if (c == 1)
        return __byte_perm(__byte_perm(words[0], words[1], 0x0741), words[2], 0x6210);
    else
        return __byte_perm(__byte_perm(words[0], words[1], 0x0052), words[2], 0x7410);
}

/* One output pixel's sums, in two parts. The low one may wrap, as the whole fits int32. */
template <int CHANNELS>
struct SplitSums {
    uint32_t low[CHANNELS];
    int32_t top[CHANNELS];

    __device__ __forceinline__ void add(const uint32_t (&quad)[CHANNELS], const Chunk &weights)
    {
#pragma unroll
        for (int c = 0; c < CHANNELS; c++) {
            uint32_t samples = channel_of_quad(quad, c);
            low[c] = dot_halves(samples, weights.words[0], weights.words[1], low[c]);
            top[c] = dot_signed_bytes(samples, weights.words[2], top[c]);
        }
    }

    __device__ __forceinline__ uint32_t pixel() const
    {
        int32_t values[WORD_BYTES] = {};
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
            values[c] =
                round_shift((int32_t)(low[c] + ((uint32_t)top[c] << LOW_BITS)), RESAMPLE_SHIFT);
        return pack_clamped(values);
    }
};

PORTABLE constexpr int rows_per_thread(int channels)
{
    return channels == 1 ? 8 : 4;
}

/* Zero weights may reach up to six pixels past a row's end. */
static_assert((2 * QUAD - 2) * 3 <= READ_SLACK, "the last row needs slack after it");

template <int CHANNELS, class Source>
static __global__ void __launch_bounds__(RESAMPLE_THREADS)
    across_kernel(const __grid_constant__ OpaqueParams<Source> params)
{
    constexpr int ROWS = rows_per_thread(CHANNELS);
    auto job = this_job(params.jobs);
    Shape shape = job.out.shape;
    int x = job.left + (int)(threadIdx.x % WARP);
    int top = job.top + (int)(threadIdx.x / WARP) * ROWS;
    if (top >= shape.height)
        return;

    int column = min_int(x, shape.width - 1);
    int offset = (__ldg(&job.axis.first[column]) & -QUAD) * CHANNELS;
    typename Source::Words rows[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        rows[row] =
            job.source.words(job.in, offset, job.first_row + min_int(top + row, shape.height - 1));

    SplitSums<CHANNELS> sums[ROWS] = {};
#pragma unroll 2
    for (int at = 0; at < quad_count(job.axis.taps); at++) {
        Chunk weights;
        load_chunk(&job.quads[(uint32_t)(at * shape.width + column)], weights.words);
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            uint32_t quad[CHANNELS];
#pragma unroll
            for (int i = 0; i < CHANNELS; i++)
                quad[i] = rows[row][at * CHANNELS + i];
            sums[row].add(quad, weights);
        }
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        store_pixels<CHANNELS>(job.out, x, top + row, sums[row].pixel());
}

constexpr int DOWN_CHUNKS = 16; /* across a tile */

template <class Source>
static __global__ void __launch_bounds__(RESAMPLE_THREADS)
    down_kernel(const __grid_constant__ OpaqueParams<Source> params)
{
    auto job = this_job(params.jobs);
    int offset = job.left + (int)(threadIdx.x % DOWN_CHUNKS) * CHUNK_BYTES;
    int y = job.top + (int)(threadIdx.x / DOWN_CHUNKS);
    if (!contains(job.out.shape, offset, y))
        return;

    const int32_t *weights = &job.axis.weights[y * job.axis.taps];
    int first = job.first_row + __ldg(&job.axis.first[y]);
    int32_t sums[CHUNK_WORDS][WORD_BYTES] = {};
#pragma unroll 4
    for (int tap = 0; tap < job.axis.taps; tap++) {
        int32_t weight = __ldg(&weights[tap]);
        Chunk chunk = job.source.words(job.in, offset, first + tap).chunk();
#pragma unroll
        for (int i = 0; i < CHUNK_WORDS; i++)
#pragma unroll
            for (int k = 0; k < WORD_BYTES; k++)
                sums[i][k] += weight * extract_byte(chunk.words[i], k);
    }

    Chunk result;
#pragma unroll
    for (int i = 0; i < CHUNK_WORDS; i++) {
#pragma unroll
        for (int32_t &sum : sums[i])
            sum = round_shift(sum, RESAMPLE_SHIFT);
        result.words[i] = pack_clamped(sums[i]);
    }
    store_chunk(row_of(job.out, y) + offset, result.words);
}

template <class Source>
static bool record_across(Batch *batch, const OpWork *works, int count, const PassJob *passes)
{
    auto describe = [&](OpaqueJob<Source> &job, int index) {
        static_cast<PassJob &>(job) = passes[index];
        size_t quads = size_mul(job.out.shape.width, quad_count(job.axis.taps));
        job.quads = batch_take<QuadWeights>(batch, quads);
        job.source.open(batch, job.in);
        return true;
    };
    int channels = works[0].in.shape.channels;
    TileSize tile = {WARP, RESAMPLE_THREADS / WARP * rows_per_thread(channels)};
    Grid split_grid = {(uint32_t)count * SPLIT_BLOCKS, RESAMPLE_THREADS};
    auto kernel = channels == 1 ? across_kernel<1, Source> : across_kernel<3, Source>;
    OpaqueParams<Source> params;
    return stage_jobs(batch, works, count, tile, &params.jobs, describe) &&
           batch_launch(batch, split_weights_kernel<Source>, split_grid, params) &&
           launch_tiles(batch, kernel, RESAMPLE_THREADS, params);
}

template <class Source>
static bool record_down(Batch *batch, const OpWork *works, int count, const PassJob *passes)
{
    auto describe = [&](OpaqueJob<Source> &job, int index) {
        static_cast<PassJob &>(job) = passes[index];
        job.source.open(batch, job.in);
        return describe_bytewise(job, index);
    };
    TileSize tile = {DOWN_CHUNKS * CHUNK_BYTES, RESAMPLE_THREADS / DOWN_CHUNKS};
    OpaqueParams<Source> params;
    return stage_jobs(batch, works, count, tile, &params.jobs, describe) &&
           launch_tiles(batch, down_kernel<Source>, RESAMPLE_THREADS, params);
}

template <class Source>
static bool record_opaque_resample(Batch *batch, const OpWork *works, int count)
{
    return record_passes(batch, works, count, 1, [&](Pass pass, const PassJob *jobs) {
        return pass.is_down ? record_down<Source>(batch, works, count, jobs)
                            : record_across<Source>(batch, works, count, jobs);
    });
}
