/* Starts the GPU on a thread of its own, and lends its lanes to workers. There is one pool to a
 * process, since a start-up may begin before the run and outlast it. */
#pragma once

#include "ops/gpu.h"

typedef enum { GPU_ASLEEP, GPU_STARTING, GPU_READY, GPU_UNUSABLE, GPU_LOST } GpuState;

/* Only the first call does anything. */
void lane_pool_start(const GpuParams *params);
GpuState lane_pool_state(void);
/* Waits for the start-up to end. */
GpuState lane_pool_await(void);
/* The same, but only until `seconds` after it began. */
GpuState lane_pool_await_until(double seconds);

/* What the start-up gave. It never changes once the state has passed GPU_STARTING. */
typedef struct {
    Gpu *gpu;    /* NULL if it is unusable */
    Error error; /* why */
    int lane_count;
    size_t pinned; /* the standing buffers of all lanes */
    double seconds;
} GpuStart;

const GpuStart *lane_pool_outcome(void);

/* NULL unless the GPU is ready and a lane is free. */
Lane *lane_pool_try_take(void);
/* Waits for a lane. NULL if the GPU is not ready, or is lost meanwhile. */
Lane *lane_pool_take(void);
void lane_pool_give(Lane *lane);
/* No more lanes are lent. True for the first caller. */
bool lane_pool_lose(void);

enum { MAX_LANES = 256 };
