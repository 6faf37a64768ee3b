/* The types that the recorder's interface and its state both need. */
#pragma once

#include <cuda_runtime.h>

#include "core/base.h"

struct RecorderMemory {
    uint8_t *arena; /* on the card; its start mirrors `staging` */
    size_t arena_size;
    uint8_t *staging; /* on the host, aligned to 16 bytes, and best pinned */
    size_t staging_size;
    /* On the card, for recorder_keep. It has to be left alone for as long as it is given again. */
    uint8_t *resident = nullptr;
    size_t resident_size = 0;
};

/* Grids and blocks have one dimension. */
struct Grid {
    uint32_t blocks, threads;
    size_t shared_bytes = 0; /* for dynamic_shared(); up to 48 kB with the static ones */
};

using LaunchStarter = cudaError_t (*)(const void *kernel, Grid, void *params, cudaStream_t);
