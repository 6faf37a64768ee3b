/* A batch is recorded before it runs. Through the Recorder, the codec and the ops take memory,
 * stage tables and list launches; then the lane uploads once and replays the list. If memory turns
 * out short, the lane grows it and records again, so recording must have no other effect. */
#pragma once

#include <time.h>

#include "ops/gpu.h"
#include "recorder_types.cuh"

struct Recorder;

/* Of the code that the card runs: 90 for compute capability 9.0. */
int recorder_architecture(const Recorder *recorder);

/* Forgets the last recording. */
void recorder_begin(Recorder *recorder, const RecorderMemory *memory);

/* The launches that follow get this name in a profiler, and add their time to `*seconds`. */
bool recorder_step(Recorder *recorder, const char *name, double *seconds);

/* What the recording asked for. It can only run if it got all of both. */
struct RecorderNeeds {
    size_t arena;
    size_t staging; /* at least; recording stops where this runs out */
};

RecorderNeeds recorder_needs(const Recorder *recorder);

/* Kernels may read, but not use, this many bytes past the end of any device memory they get. */
constexpr size_t READ_SLACK = 32;

/* Uninitialised device memory, aligned to 512 bytes. */
void *recorder_take_bytes(Recorder *recorder, size_t size);

template <class T>
T *recorder_take(Recorder *recorder, size_t count)
{
    return static_cast<T *>(recorder_take_bytes(recorder, size_mul(count, sizeof(T))));
}

/* Rows have lane_stride; the padding after each is free to be read and overwritten. */
Image recorder_take_image(Recorder *recorder, Shape shape);

/* Releasing frees all that was taken since the mark, for the launches recorded after it. */
size_t recorder_mark(const Recorder *recorder);
void recorder_release(Recorder *recorder, size_t mark);

/* Memory that the host fills now and kernels find on the card. Kernels may write to it too. */
template <class T>
struct Staged {
    T *host; /* NULL if there was no room: stop recording and return false */
    T *device;
};

/* Zeroed, and aligned to 16 bytes. */
Staged<void> recorder_stage_bytes(Recorder *recorder, size_t size);

template <class T>
Staged<T> recorder_stage(Recorder *recorder, size_t count)
{
    Staged<void> staged = recorder_stage_bytes(recorder, size_mul(count, sizeof(T)));
    return {static_cast<T *>(staged.host), static_cast<T *>(staged.device)};
}

/* Stages something derived from `key`, once a batch. `*is_new` says whether it is still to be
 * filled, and until then it is not zeroed. */
Staged<void> recorder_stage_once(Recorder *recorder, const void *key, size_t size, bool *is_new);

/* A copy on the card of host data that outlives the batch, made once a batch. NULL: no room. */
const void *recorder_share_bytes(Recorder *recorder, const void *host, size_t size);

template <class T>
const T *recorder_share(Recorder *recorder, const T *host, size_t count)
{
    return static_cast<const T *>(recorder_share_bytes(recorder, host, size_mul(count, sizeof(T))));
}

/* As recorder_share_bytes, but the copy serves later batches too, where there is room for that.
 * `serial` is not 0, and never stands for other bytes. */
const void *recorder_keep(Recorder *recorder, uint64_t serial, const void *host, size_t size);

/* A point-sampled 2D texture over a device picture, with texels of 1, 2 or 4 bytes. 0 if the
 * picture is too large for one. */
cudaTextureObject_t recorder_texture(Recorder *recorder, const Image *image, int texel_bytes);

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
bool recorder_map_tiles(Recorder *recorder, const uint32_t *counts, int pictures, TileMap *map);

static __device__ __forceinline__ Tile this_tile(const TileMap &map)
{
    int picture = map.owners[blockIdx.x];
    return {picture, blockIdx.x - map.firsts[picture]};
}

bool recorder_add_launch(Recorder *recorder, LaunchStarter start, const void *kernel, Grid grid,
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
bool recorder_launch(Recorder *recorder, void (*kernel)(Params), Grid grid, const Params &params)
{
    static_assert(sizeof(Params) <= 4096, "CUDA 11.8 allows 4 kB of kernel parameters");
    return recorder_add_launch(recorder, start_launch<Params>,
                               reinterpret_cast<const void *>(kernel), grid, &params,
                               sizeof params);
}

/* For a kernel that runs long and leaves most of the card idle. Lanes share a few of the driver's
 * queues, and a kernel that waits at the head of one holds up all behind it. So what follows is not
 * started until this has ended. cudaStreamSynchronize gains nothing here on an H100, so this polls.
 * The next call reports any failure. */
template <class Params>
bool recorder_launch_long(Recorder *recorder, void (*kernel)(Params), Grid grid,
                          const Params &params)
{
    auto start = [](const void *function, Grid size, void *copy, cudaStream_t stream) {
        cudaError_t status = start_launch<Params>(function, size, copy, stream);
        const timespec pause = {0, 50000};
        while (status == cudaSuccess && cudaStreamQuery(stream) == cudaErrorNotReady)
            nanosleep(&pause, nullptr);
        return status;
    };
    return recorder_add_launch(recorder, start, reinterpret_cast<const void *>(kernel), grid,
                               &params, sizeof params);
}
