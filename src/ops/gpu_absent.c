/* Stands in for the CUDA back end in a build without it. No lane ever exists. */
#include "ops/gpu.h"

#include <stdlib.h>

static bool explain(Error *err)
{
    return error_set(err, ERR_DEVICE,
                     "this imgkiln was built without CUDA; install nvcc (make deps-cuda) and "
                     "build it again");
}

void gpu_prepare(void)
{
}

bool gpu_may_exist(void)
{
    return false;
}

bool gpu_list(GpuInfo infos[MAX_GPUS], int *count, Error *err)
{
    (void)infos;
    *count = 0;
    return explain(err);
}

Gpu *gpu_open(const GpuParams *params, Error *err)
{
    (void)params;
    explain(err);
    return NULL;
}

void gpu_close(Gpu *gpu)
{
    (void)gpu;
}

void gpu_trace_begin(const char *name)
{
    (void)name;
}

void gpu_trace_end(void)
{
}

/* The rest take a Gpu or a Lane, which nobody can have. */

int gpu_lane_count(const Gpu *gpu)
{
    (void)gpu;
    abort();
}

Lane *gpu_lane(Gpu *gpu, int index)
{
    (void)gpu, (void)index;
    abort();
}

GpuStats gpu_stats(const Gpu *gpu)
{
    (void)gpu;
    abort();
}

uint8_t *lane_reserve(Lane *lane, size_t size)
{
    (void)lane, (void)size;
    abort();
}

void lane_foresee_growth(Lane *lane, size_t times)
{
    (void)lane, (void)times;
    abort();
}

void lane_unreserve(Lane *lane)
{
    (void)lane;
    abort();
}

bool lane_admit(Lane *lane, const LaneTask *tasks, int count)
{
    (void)lane, (void)tasks, (void)count;
    abort();
}

int lane_run(Lane *lane, LaneTask *tasks, int count, Error *err)
{
    (void)lane, (void)tasks, (void)count, (void)err;
    abort();
}

void lane_reset(Lane *lane)
{
    (void)lane;
    abort();
}

void lane_trim(Lane *lane)
{
    (void)lane;
    abort();
}
