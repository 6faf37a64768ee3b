/* A batch is recorded before it runs. Its parts take memory, stage tables and list launches; then
 * the lane uploads once and replays the list. If memory turns out short, the lane grows it and
 * records again, so recording must have no other effect. */
#pragma once

#include <cuda_runtime.h>

#include "ops/gpu.h"

struct Batch;

/* Kernels may read, but not use, this many bytes past the end of any device memory they get. */
constexpr size_t READ_SLACK = 32;

/* Uninitialised device memory, aligned to 512 bytes. */
void *batch_take_bytes(Batch *batch, size_t size);

template <class T>
T *batch_take(Batch *batch, size_t count)
{
    return static_cast<T *>(batch_take_bytes(batch, size_mul(count, sizeof(T))));
}

/* Rows have lane_stride; the padding after each is free to be read and overwritten. */
Image batch_take_image(Batch *batch, Shape shape);

/* Releasing frees all that was taken since the mark, for the launches recorded after it. */
size_t batch_mark(const Batch *batch);
void batch_release(Batch *batch, size_t mark);

/* Memory that the host fills now and kernels find on the card. Kernels may write to it too. */
template <class T>
struct Staged {
    T *host; /* NULL if there was no room: stop recording and return false */
    T *device;
};

/* Zeroed, and aligned to 16 bytes. */
Staged<void> batch_stage_bytes(Batch *batch, size_t size);

template <class T>
Staged<T> batch_stage(Batch *batch, size_t count)
{
    Staged<void> staged = batch_stage_bytes(batch, size_mul(count, sizeof(T)));
    return {static_cast<T *>(staged.host), static_cast<T *>(staged.device)};
}

/* Stages something derived from `key`, once a batch. `*is_new` says whether it is still to be
 * filled, and until then it is not zeroed. */
Staged<void> batch_stage_once(Batch *batch, const void *key, size_t size, bool *is_new);

/* A copy on the card of host data that outlives the batch, made once a batch. NULL: no room. */
const void *batch_share_bytes(Batch *batch, const void *host, size_t size);

template <class T>
const T *batch_share(Batch *batch, const T *host, size_t count)
{
    return static_cast<const T *>(batch_share_bytes(batch, host, size_mul(count, sizeof(T))));
}

/* A point-sampled 2D texture over a device picture, with texels of 1, 2 or 4 bytes. 0 if the
 * picture is too large for one. */
cudaTextureObject_t batch_texture(Batch *batch, const Image *image, int texel_bytes);

/* Tells each thread block of a ragged launch which picture it works on, and on which tile. */
struct TileMap {
    const uint16_t *owners; /* for each block */
    const uint32_t *firsts; /* for each picture, its first block */
    uint32_t blocks;
};

struct Tile {
    int picture;
    uint32_t index;
};

/* `counts` has the number of tiles of each picture. False: no room. */
bool batch_map_tiles(Batch *batch, const uint32_t *counts, int pictures, TileMap *map);

static __device__ __forceinline__ Tile this_tile(const TileMap &map)
{
    int picture = map.owners[blockIdx.x];
    return {picture, blockIdx.x - map.firsts[picture]};
}

/* Grids and blocks have one dimension. */
struct Grid {
    uint32_t blocks, threads;
    size_t shared_bytes = 0; /* for dynamic_shared(); up to 48 kB with the static ones */
};

using LaunchStarter = cudaError_t (*)(const void *kernel, Grid, void *params, cudaStream_t);

bool batch_add_launch(Batch *batch, LaunchStarter start, const void *kernel, Grid grid,
                      const void *params, size_t params_size);

template <class Params>
cudaError_t start_launch(const void *kernel, Grid grid, void *params, cudaStream_t stream)
{
#ifdef CUDA_EMULATION
    auto function = reinterpret_cast<void (*)(Params)>(const_cast<void *>(kernel));
#else
    const void *function = kernel; /* CUDA 12.0 has no overload for a function's own type */
#endif
    return cudaLaunchKernel(function, dim3(grid.blocks), dim3(grid.threads), &params,
                            grid.shared_bytes, stream);
}

/* Every kernel takes one struct, which travels in the constant bank. An empty grid is skipped.
 * False: no room. */
template <class Params>
bool batch_launch(Batch *batch, void (*kernel)(Params), Grid grid, const Params &params)
{
    static_assert(sizeof(Params) <= 4096, "CUDA 11.8 allows 4 kB of kernel parameters");
    return batch_add_launch(batch, start_launch<Params>, reinterpret_cast<const void *>(kernel),
                            grid, &params, sizeof params);
}
