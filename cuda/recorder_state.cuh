/* What recorder.cu records and replay.cu runs. */
#pragma once

#include "core/buffer.h"
#include "recorder_types.cuh"
#include "residents.cuh"

/* A launch, or if `start` is NULL the beginning of a step. */
struct Command {
    LaunchStarter start;
    const void *kernel;
    Grid grid;
    size_t params_at;

    const char *step;
    double *seconds;
};

struct StagedKey {
    const void *key;
    size_t size, at;
    uint64_t recording; /* an entry from an earlier recording is free */
};

constexpr size_t STAGED_KEY_SLOTS = 4096;

struct Recorder {
    int architecture;
    RecorderMemory memory;
    size_t arena_used, arena_peak, staging_used;
    uint64_t recording;
    StagedKey keys[STAGED_KEY_SLOTS];
    size_t key_count;
    Residents residents; /* whose awaited bytes lie at the end of staging */

    Buffer commands, params, textures;
    cudaError_t recording_status; /* a failure that the upload will report */

    Buffer prepared_kernels;
    bool timed;
    Buffer events;
    double *upload_seconds; /* if set, the first event is the upload's start */
};

void recorder_drop_textures(Recorder *recorder);

/* The bytes from the start of staging that the arena mirrors. */
size_t recorder_mirrored(const Recorder *recorder);
/* The host's copy of the residents' awaited bytes. */
uint8_t *recorder_awaited(const Recorder *recorder);

/* A Buffer's contents as an array, for a range-based for. */
template <class T>
struct Items {
    T *first;
    size_t count;

    explicit Items(const Buffer &buffer) // NOLINTNEXTLINE(bugprone-sizeof-expression): handles
        : first(reinterpret_cast<T *>(buffer.data)), count(buffer.size / sizeof(T))
    {
    }

    T *begin() const
    {
        return first;
    }

    T *end() const
    {
        return first + count;
    }
};
