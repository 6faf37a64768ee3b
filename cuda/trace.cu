/* NVTX ranges, which cost a function call when no profiler listens. */
#include <nvtx3/nvToolsExt.h>

#include "ops/gpu.h"

void gpu_trace_begin(const char *name)
{
    nvtxRangePushA(name);
}

void gpu_trace_end(void)
{
    nvtxRangePop();
}
