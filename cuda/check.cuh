#pragma once

#include <cuda_runtime.h>

#include "core/error.h"

/* Turns a CUDA call's status into an error that says what was being done. Running out of memory is
 * ERR_MEMORY, since the card still works. */
static inline bool cuda_ok(cudaError_t status, const char *doing, Error *err)
{
    ErrorKind kind = status == cudaErrorMemoryAllocation ? ERR_MEMORY : ERR_DEVICE;
    return status == cudaSuccess ||
           error_set(err, kind, "CUDA failed while %s: %s", doing, cudaGetErrorString(status));
}

/* For calls that free something. They fail only when the card is lost, and its memory with it, and
 * the next checked call reports that. */
static inline void release_quietly(cudaError_t status)
{
    if (status != cudaSuccess)
        cudaGetLastError();
}
