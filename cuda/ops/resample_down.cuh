/* The pass down of a resampling without alpha. A thread makes a chunk of one row, all of whose
 * bytes have the same weights. Rows that windows share come from the cache. */
#pragma once

#include "resample_passes.cuh"
#include "rows.cuh"

template <class Source>
struct DownJob : PassJob {
    Source source;
};

template <class Source>
struct DownParams {
    Jobs<DownJob<Source>> jobs;
};

constexpr int DOWN_THREADS = 128;
constexpr int DOWN_CHUNKS = 8; /* across a tile */

template <class Source>
static __global__ void __launch_bounds__(DOWN_THREADS)
    down_kernel(GRID_CONSTANT DownParams<Source> params)
{
    auto job = this_job(params.jobs);
    int offset = job.left + (int)(threadIdx.x % DOWN_CHUNKS) * CHUNK_BYTES;
    int y = job.top + (int)(threadIdx.x / DOWN_CHUNKS);
    if (!contains(job.out.shape, offset, y))
        return;

    int left = job.axis.taps;
    const int32_t *next_weight = &job.axis.weights[(uint32_t)(y * left)];
    auto input = job.source.cursor(job.in, offset, job.first_row + __ldg(&job.axis.first[y]));
    int32_t sums[CHUNK_BYTES];
#pragma unroll
    for (int32_t &sum : sums)
        sum = RESAMPLE_HALF;
#pragma unroll 4
    do {
        int32_t weight = __ldg(next_weight++);
        Chunk chunk = input.chunk();
        input.move(0, 1);
#pragma unroll
        for (int i = 0; i < CHUNK_BYTES; i++)
            sums[i] += weight * extract_byte(chunk.words[i / WORD_BYTES], i % WORD_BYTES);
    } while (--left > 0);

    Chunk result;
#pragma unroll
    for (int i = 0; i < CHUNK_WORDS; i++) {
        int32_t values[WORD_BYTES];
#pragma unroll
        for (int k = 0; k < WORD_BYTES; k++)
            values[k] = sums[i * WORD_BYTES + k] >> RESAMPLE_SHIFT;
        result.words[i] = pack_clamped(values);
    }
    store_chunk(row_of(job.out, y) + offset, result.words);
}

template <class Source>
static bool record_down(Recorder *recorder, const OpWork *works, int count, const PassJob *passes)
{
    auto describe = [&](DownJob<Source> &job, int index) {
        static_cast<PassJob &>(job) = passes[index];
        job.source.open(recorder, job.in);
        return describe_bytewise(job, index);
    };
    TileSize tile = {DOWN_CHUNKS * CHUNK_BYTES, DOWN_THREADS / DOWN_CHUNKS};
    DownParams<Source> params;
    return stage_jobs(recorder, works, count, tile, &params.jobs, describe) &&
           launch_tiles(recorder, down_kernel<Source>, DOWN_THREADS, params);
}
