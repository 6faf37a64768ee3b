/* Mirrors and transposes. A mirror reads each run from its mirrored place and reverses it in
 * registers. A transpose writes rows into a shared tile and reads columns back; a word of padding
 * in each row spreads a column over the banks. */
#include "records.cuh"
#include "runs.cuh"

struct ReorientJob : Job {
    ReorientOp op;
};

struct ReorientParams {
    Jobs<ReorientJob> jobs;
};

DEVICE int mirrored(bool mirror, int index, int length)
{
    return mirror ? length - 1 - index : index;
}

template <int CHANNELS>
static __global__ void __launch_bounds__(RUN_THREADS)
    mirror_kernel(GRID_CONSTANT ReorientParams params)
{
    Placed<ReorientJob> job = this_job(params.jobs);
    auto load = [&](int x, int y) {
        int from = job.op.mirror_x ? job.in.shape.width - RUN_PIXELS - x : x;
        return load_unaligned<CHANNELS>(job.in, from * CHANNELS,
                                        mirrored(job.op.mirror_y, y, job.in.shape.height));
    };
    map_runs<CHANNELS, CHANNELS>(job, load, [&](const PixelRun &run, int, int) {
        PixelRun result;
#pragma unroll
        for (int i = 0; i < RUN_PIXELS; i++)
            result.pixels[i] = job.op.mirror_x ? run.pixels[RUN_PIXELS - 1 - i] : run.pixels[i];
        return result;
    });
}

/* A cell of the tile is a word. It holds as many pixels of one input column as fit, which become
 * neighbours in an output row. */
constexpr int TILE_CELLS = 64;
constexpr int TILE_RUNS = TILE_CELLS / RUN_PIXELS;
static_assert(TILE_CELLS * TILE_RUNS == RUN_THREADS, "a thread moves one run of cells each way");

PORTABLE constexpr int cell_pixels(int channels)
{
    return WORD_BYTES / channels;
}

/* The cells of 16 input columns from x on, for the output columns from `column` on. */
template <int CHANNELS>
DEVICE PixelRun load_cells(const ReorientJob &job, int x, int column)
{
    constexpr int DEPTH = cell_pixels(CHANNELS);
    PixelRun rows[DEPTH];
#pragma unroll
    for (int i = 0; i < DEPTH; i++) {
        int y = mirrored(job.op.mirror_y, column + i, job.in.shape.height);
        rows[i] = unpack_run(load_aligned<CHANNELS>(job.in, x * CHANNELS, y));
    }
    if constexpr (DEPTH > 1) {
#pragma unroll
        for (int cell = 0; cell < RUN_PIXELS; cell++) {
            uint32_t pixels[DEPTH];
#pragma unroll
            for (int i = 0; i < DEPTH; i++)
                pixels[i] = rows[i].pixels[cell];
            rows[0].pixels[cell] = pack_pixels<CHANNELS>(pixels, 0);
        }
    }
    return rows[0];
}

/* The tile's `top` counts input columns, so that both loads and stores are aligned however the
 * picture is mirrored. */
template <int CHANNELS>
static __global__ void __launch_bounds__(RUN_THREADS)
    transpose_kernel(GRID_CONSTANT ReorientParams params)
{
    constexpr int DEPTH = cell_pixels(CHANNELS);
    constexpr int CELL_BYTES = DEPTH * CHANNELS;
    __shared__ uint32_t cells[TILE_CELLS][TILE_CELLS + 1];
    Placed<ReorientJob> job = this_job(params.jobs);
    int line = threadIdx.x / TILE_RUNS;
    int first = (int)(threadIdx.x % TILE_RUNS) * RUN_PIXELS;

    PixelRun run = load_cells<CHANNELS>(job, job.top + first, job.left + line * DEPTH);
#pragma unroll
    for (int i = 0; i < RUN_PIXELS; i++)
        cells[line][first + i] = run.pixels[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < RUN_PIXELS; i++)
        run.pixels[i] = cells[first + i][line];

    int y = mirrored(job.op.mirror_x, job.top + line, job.out.shape.height);
    store_runs<CELL_BYTES, TILE_RUNS>(job.out, job.left / DEPTH + first, y,
                                      pack_run<CELL_BYTES>(run));
}

bool record_reorient(Recorder *recorder, const OpWork *works, int count)
{
    int channels = works[0].in.shape.channels;
    bool transpose = works[0].op->reorient.transpose;
    TileSize tile =
        transpose ? TileSize{TILE_CELLS * cell_pixels(channels), TILE_CELLS} : run_tile(channels);
    auto kernel = transpose ? FOR_CHANNELS(transpose_kernel, channels)
                            : FOR_CHANNELS(mirror_kernel, channels);
    auto describe = [&](ReorientJob &job, int index) {
        job.op = works[index].op->reorient;
        return true;
    };
    ReorientParams params;
    return stage_jobs(recorder, works, count, tile, &params.jobs, describe) &&
           launch_tiles(recorder, kernel, RUN_THREADS, params);
}
