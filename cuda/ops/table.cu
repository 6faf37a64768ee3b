/* Lookup tables. Where the channels stay, a row is just bytes; gray to colour finds a whole pixel
 * with each lookup. */
#include <string.h>

#include "records.cuh"
#include "runs.cuh"
#include "table.cuh"

struct TableParams {
    Jobs<> jobs;
    ByteTable table;
};

static __global__ void __launch_bounds__(CHUNKWISE_THREADS)
    table_kernel(GRID_CONSTANT TableParams params)
{
    look_up_tile(this_job(params.jobs), params.table);
}

struct PaletteParams {
    Jobs<> jobs;
    uint32_t colours[LEVEL_COUNT];
};

template <int IN>
static __global__ void __launch_bounds__(RUN_THREADS)
    palette_kernel(GRID_CONSTANT PaletteParams params)
{
    static_assert(RUN_THREADS == LEVEL_COUNT, "each thread copies one colour");
    __shared__ uint32_t colours[LEVEL_COUNT];
    colours[threadIdx.x] = params.colours[threadIdx.x];
    __syncthreads();

    map_pixels<IN, IN + 2>(this_job(params.jobs), [&](uint32_t pixel) {
        return __byte_perm(colours[byte_of(pixel, 0)], pixel, 0x5210); /* alpha follows */
    });
}

static bool record_palette(Recorder *recorder, const OpWork *works, int count)
{
    const Op *op = works[0].op;
    const auto &levels = op->table.levels;
    PaletteParams params;
    for (int i = 0; i < LEVEL_COUNT; i++)
        params.colours[i] = levels[0][i] | levels[1][i] << 8 | levels[2][i] << 16;
    auto kernel = has_alpha(op->in.channels) ? palette_kernel<2> : palette_kernel<1>;
    return stage_jobs(recorder, works, count, run_tile(op->in.channels), &params.jobs) &&
           launch_tiles(recorder, kernel, RUN_THREADS, params);
}

bool record_table(Recorder *recorder, const OpWork *works, int count)
{
    const Op *op = works[0].op;
    if (op->out.channels != op->in.channels)
        return record_palette(recorder, works, count);

    TableParams params;
    memcpy(&params.table, op->table.levels[0], sizeof params.table);
    return stage_jobs(recorder, works, count, CHUNKWISE_TILE, &params.jobs, describe_bytewise) &&
           launch_tiles(recorder, table_kernel, CHUNKWISE_THREADS, params);
}
