/* Finds the driver and its cards. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.cuh"
#include "driver.cuh"

namespace {

bool explain_missing_driver(Error *err)
{
    int version = 0;
    if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0)
        return error_set(err, ERR_DEVICE, "no NVIDIA driver is installed");
    return error_set(err, ERR_DEVICE,
                     "the NVIDIA driver is too old: it supports CUDA %d.%d, and this imgkiln was "
                     "built with %d.%d",
                     version / 1000, version % 1000 / 10, CUDART_VERSION / 1000,
                     CUDART_VERSION % 1000 / 10);
}

} // namespace

bool driver_count_cards(int *count, Error *err)
{
    cudaError_t status = cudaGetDeviceCount(count);
    if (status == cudaErrorInsufficientDriver)
        return explain_missing_driver(err);
    if (status == cudaErrorNoDevice || (status == cudaSuccess && *count == 0))
        return error_set(err, ERR_DEVICE, "the NVIDIA driver finds no GPU");
    return cuda_ok(status, "starting the driver", err);
}

void gpu_prepare(void)
{
    /* Each of the driver's work queues costs milliseconds at the start and at the exit, and few are
     * enough. The user's own settings win, and the run works without these. */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "4", 0);
    setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1", 0);
    setenv("CUDA_MODULE_LOADING", "LAZY", 0);
}

bool gpu_may_exist(void)
{
#ifdef CUDA_EMULATION
    return true;
#else
    /* Linux, a container on it, Windows' subsystem for Linux, and Jetson. */
    const char *const signs[] = {"/proc/driver/nvidia", "/dev/nvidiactl", "/dev/dxg", "/dev/nvmap"};
    for (const char *path : signs)
        if (access(path, F_OK) == 0)
            return true;
    return false;
#endif
}

static bool list_cards(GpuInfo infos[MAX_GPUS], int *count, Error *err)
{
    if (!driver_count_cards(count, err))
        return false;
    *count = min_int(*count, MAX_GPUS);
    for (int ordinal = 0; ordinal < *count; ordinal++) {
        cudaDeviceProp card;
        if (!cuda_ok(cudaGetDeviceProperties(&card, ordinal), "describing a card", err))
            return false;
        infos[ordinal] = {"", card.major, card.minor, card.totalGlobalMem};
        snprintf(infos[ordinal].name, sizeof infos[ordinal].name, "%s", card.name);
    }
    return true;
}

bool gpu_list(GpuInfo infos[MAX_GPUS], int *count, Error *err)
{
    if (list_cards(infos, count, err))
        return true;
    err->kind = ERR_DEVICE;
    return false;
}
