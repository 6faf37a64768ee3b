#pragma once

#include <cuda_runtime.h>

#include "core/error.h"

/* Turns a CUDA call's status into an error that says what was being done. */
static inline bool cuda_ok(cudaError_t status, const char *doing, Error *err)
{
    return status == cudaSuccess || error_set(err, ERR_DEVICE, "CUDA failed while %s: %s", doing,
                                              cudaGetErrorString(status));
}

/* Giving something back only fails on a lost card, which has taken it along. The next call that
 * matters reports that. */
static inline void release_quietly(cudaError_t status)
{
    if (status != cudaSuccess)
        cudaGetLastError();
}
