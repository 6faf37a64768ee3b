/* Tables made from histograms, without leaving the card. One launch counts each tile in shared
 * memory and adds that to its picture's histogram, the next has a block make each picture's table,
 * and the last looks the samples up. */
#include "ops/levels.h"
#include "records.cuh"
#include "scan.cuh"
#include "table.cuh"

struct Levels {
    unsigned long long histogram[LEVEL_COUNT];
    ByteTable table;
};

struct LevelsJob : Job {
    Levels *levels;
};

struct LevelsParams {
    Jobs<LevelsJob> jobs;
    LevelsOp op;
};

static_assert(CHUNKWISE_THREADS == LEVEL_COUNT, "a thread to each level");

/* Whether byte i of a word is a colour sample that shows. With alpha a word has whole pixels. */
DEVICE bool is_counted(uint32_t word, int i, int channels)
{
    int alpha_at = i | (channels - 1);
    return !has_alpha(channels) || (i != alpha_at && byte_of(word, alpha_at) > 0);
}

static __global__ void __launch_bounds__(CHUNKWISE_THREADS)
    histogram_kernel(GRID_CONSTANT LevelsParams params)
{
    __shared__ uint32_t counts[LEVEL_COUNT];
    counts[threadIdx.x] = 0;
    __syncthreads();

    Placed<LevelsJob> job = this_job(params.jobs);
    ChunkColumn column = this_chunk_column(job);
    for (int y = column.top; y < column.top + CHUNKWISE_ROWS; y++) {
        Chunk chunk = load_aligned<1>(job.in, column.offset, y);
#pragma unroll
        for (int i = 0; i < CHUNK_BYTES; i++) {
            uint32_t word = chunk.words[i / WORD_BYTES];
            if (contains(job.out.shape, column.offset + i, y) &&
                is_counted(word, i % WORD_BYTES, job.in.shape.channels))
                atomicAdd(&counts[byte_of(word, i % WORD_BYTES)], 1);
        }
    }
    __syncthreads();
    if (counts[threadIdx.x])
        atomicAdd(&job.levels->histogram[threadIdx.x], (unsigned long long)counts[threadIdx.x]);
}

/* otsu_threshold, with each thread scoring one level. A reduction then finds the best. */
DEVICE uint32_t find_otsu_threshold(uint64_t count)
{
    __shared__ OtsuScore scores[LEVEL_COUNT];
    __shared__ uint32_t winners[LEVEL_COUNT];
    uint32_t level = threadIdx.x;
    Scanned<uint64_t> counts = block_scan<LEVEL_COUNT>(count);
    Scanned<uint64_t> sums = block_scan<LEVEL_COUNT>(count * level);
    Population dark = {counts.before + count, sums.before + count * level};
    scores[level] = otsu_score(dark, {counts.total, sums.total});
    winners[level] = level;
    __syncthreads();
#pragma unroll 1
    for (uint32_t gap = 1; gap < LEVEL_COUNT; gap *= 2) {
        if (level % (2 * gap) == 0 &&
            otsu_beats(&scores[winners[level + gap]], &scores[winners[level]]))
            winners[level] = winners[level + gap];
        __syncthreads();
    }
    return winners[0];
}

static __global__ void __launch_bounds__(LEVEL_COUNT)
    make_table_kernel(GRID_CONSTANT LevelsParams params)
{
    __shared__ uint64_t histogram[LEVEL_COUNT];
    Levels *levels = params.jobs.table[blockIdx.x].levels;
    uint32_t level = threadIdx.x;
    histogram[level] = levels->histogram[level];
    __syncthreads();

    uint8_t *table = reinterpret_cast<uint8_t *>(levels->table.words);
    if (params.op.rule == LEVELS_OTSU)
        table[level] = level > find_otsu_threshold(histogram[level]) ? 255 : 0;
    else
        table[level] =
            stretch_level(stretch_range(histogram, params.op.cut_per_million), (int)level);
}

static __global__ void __launch_bounds__(CHUNKWISE_THREADS)
    apply_table_kernel(GRID_CONSTANT LevelsParams params)
{
    Placed<LevelsJob> job = this_job(params.jobs);
    look_up_tile(job, job.levels->table);
}

bool record_levels(Recorder *recorder, const OpWork *works, int count)
{
    Staged<Levels> levels =
        recorder_stage<Levels>(recorder, count); /* which clears the histograms */
    auto describe = [&](LevelsJob &job, int index) {
        job.levels = &levels.device[index];
        return describe_bytewise(job, index);
    };
    LevelsParams params = {{}, works[0].op->levels};
    return levels.host &&
           stage_jobs(recorder, works, count, CHUNKWISE_TILE, &params.jobs, describe) &&
           launch_tiles(recorder, histogram_kernel, CHUNKWISE_THREADS, params) &&
           recorder_launch(recorder, make_table_kernel, {(uint32_t)count, LEVEL_COUNT}, params) &&
           launch_tiles(recorder, apply_table_kernel, CHUNKWISE_THREADS, params);
}
