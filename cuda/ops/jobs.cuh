/* How one launch covers a ragged batch. Each picture is a job in a staged table, each job's output
 * is cut into tiles of one size, and each thread block makes one tile. */
#pragma once

#include "words.cuh"
#include "work.cuh"

/* An op with values that differ from picture to picture derives its own. */
struct Job {
    Image in, out;
    uint32_t tiles_across;
};

struct TileSize {
    int width, height;
};

template <class J = Job>
struct Jobs {
    const J *table;
    TileMap map;
    TileSize tile;
};

/* The same memory as a gray picture, for ops that treat all of a row's bytes alike. */
PORTABLE Image as_bytes(Image image)
{
    image.shape = {shape_row_bytes(image.shape), image.shape.height, 1};
    return image;
}

/* Stages a job for each work. `describe(job, index)` is handed one with the work's pictures, which
 * it may replace, and fills in the rest. Both return false if there is no room. */
template <class J, class Describe>
bool stage_jobs(Recorder *recorder, const OpWork *works, int count, TileSize tile, Jobs<J> *jobs,
                Describe describe)
{
    Staged<J> table = recorder_stage<J>(recorder, count);
    if (!table.host)
        return false;
    uint32_t tile_counts[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++) {
        J &job = table.host[i];
        job.in = works[i].in;
        job.out = works[i].out;
        if (!describe(job, i))
            return false;
        job.tiles_across = ceil_div(job.out.shape.width, tile.width);
        tile_counts[i] = job.tiles_across * ceil_div(job.out.shape.height, tile.height);
    }
    jobs->table = table.device;
    jobs->tile = tile;
    return recorder_map_tiles(recorder, tile_counts, count, &jobs->map);
}

static inline bool stage_jobs(Recorder *recorder, const OpWork *works, int count, TileSize tile,
                              Jobs<> *jobs)
{
    return stage_jobs(recorder, works, count, tile, jobs, [](Job &, int) { return true; });
}

/* Launches a block for each tile of `params.jobs`. */
template <class Params>
bool launch_tiles(Recorder *recorder, void (*kernel)(Params), uint32_t threads,
                  const Params &params, size_t shared_bytes = 0)
{
    return recorder_launch(recorder, kernel, {params.jobs.map.blocks, threads, shared_bytes},
                           params);
}

/* The instance of a kernel template for a number of channels. */
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot be put in them
#define FOR_CHANNELS(kernel, channels)                                                             \
    ((channels) == 1   ? kernel<1>                                                                 \
     : (channels) == 2 ? kernel<2>                                                                 \
     : (channels) == 3 ? kernel<3>                                                                 \
                       : kernel<4>)
// NOLINTEND(bugprone-macro-parentheses)

/* A block's job, with the corner of its tile in the output. */
template <class J = Job>
struct Placed : J {
    int left, top;
};

template <class J>
DEVICE Placed<J> this_job(const Jobs<J> &jobs)
{
    Tile tile = this_tile(jobs.map);
    J job = jobs.table[tile.picture];
#ifdef __CUDA_ARCH__
    /* Tells the compiler that these point into global memory, so that it uses the faster loads. */
    __builtin_assume(__isGlobal(job.out.pixels));
#endif
    return {job, (int)(tile.index % job.tiles_across) * jobs.tile.width,
            (int)(tile.index / job.tiles_across) * jobs.tile.height};
}

/* image_row in one instruction: a stride on the card fits 32 bits. */
DEVICE uint8_t *row_of(const Image &image, int y)
{
    return image.pixels + (uint64_t)(uint32_t)y * (uint32_t)image.stride;
}

PORTABLE bool contains(Shape shape, int x, int y)
{
    return (uint32_t)x < (uint32_t)shape.width && (uint32_t)y < (uint32_t)shape.height;
}
