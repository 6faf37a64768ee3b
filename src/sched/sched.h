/* Spreads a list of files over workers, on the CPU and the GPU. */
#pragma once

#include "sched/params.h"

/* With BACKEND_CUDA, starts the GPU on a thread of its own, so that listing can overlap with it;
 * otherwise does nothing. It reads `mode`, `timed`, `backend`, the devices, `jobs` and `max_memory`
 * alone. Call it after gpu_prepare, with signals blocked, and leave the process by _exit. */
void sched_start_gpu(const RunParams *params);

/* What the listing has shown so far of a run's size. It starts as zeros but for `params`. */
typedef struct {
    const RunParams *params;
    int workers;
    size_t bytes, largest_sample;
} HeadStart;

/* With BACKEND_AUTO, a listener that starts the GPU in the same way, as soon as the files that have
 * been listed pay for it. It is not for runs that may skip their files. */
SizeListener sched_start_gpu_when_worthwhile(HeadStart *start);

/* Runs once in a process. False means that the run could not go on. A GPU start-up that is no
 * longer needed may still be under way on return, so leave the process by _exit. */
bool sched_run(const RunParams *params, RunStats *stats, Error *err);
