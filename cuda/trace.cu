/* NVTX ranges, which cost a function call when no profiler listens. */
#include "ops/gpu.h"

/* A toolkit that is packaged in parts, as conda's is, may come without NVTX. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

void gpu_trace_begin(const char *name)
{
    nvtxRangePushA(name);
}

void gpu_trace_end(void)
{
    nvtxRangePop();
}
