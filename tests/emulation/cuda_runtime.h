/* Stands in for CUDA's header, so that the shipped .cu sources compile and run as host code. Calls
 * finish before they return, and a block's threads take turns as fibers (grid.cpp). Grids and
 * blocks have one dimension, and warp calls take the full mask. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CUDA_EMULATION 1
#define CUDART_VERSION 11080

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
/* One block runs at a time, and AddressSanitizer guards statics. */
#define __shared__ static
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

struct dim3 {
    unsigned x;
    explicit constexpr dim3(unsigned size = 1) noexcept : x(size)
    {
    }
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorInsufficientDriver,
    cudaErrorNoDevice,
    cudaErrorInvalidDevice,
    cudaErrorInvalidDeviceFunction,
    cudaErrorNoKernelImageForDevice,
    cudaErrorUnsupportedPtxVersion,
    cudaErrorDevicesUnavailable,
    cudaErrorLaunchFailure,
    cudaErrorNotReady,
};

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaChannelFormatKind { cudaChannelFormatKindUnsigned };
enum cudaFuncAttribute { cudaFuncAttributePreferredSharedMemoryCarveout };
enum cudaResourceType { cudaResourceTypePitch2D };
enum cudaTextureAddressMode { cudaAddressModeWrap, cudaAddressModeClamp };

enum : unsigned {
    cudaStreamNonBlocking = 1,
    cudaDeviceScheduleBlockingSync = 4,
    cudaHostRegisterPortable = 1,
    cudaHostRegisterMapped = 2,
};

using cudaStream_t = struct EmulatedStream *;
using cudaEvent_t = struct EmulatedEvent *;
using cudaTextureObject_t = unsigned long long;

struct cudaDeviceProp {
    char name[256];
    int major, minor;
    size_t totalGlobalMem;
};

struct cudaFuncAttributes {
    int ptxVersion;
};

struct cudaChannelFormatDesc {
    int x, y, z, w;
    cudaChannelFormatKind f;
};

struct cudaResourceDesc {
    cudaResourceType resType;
    struct {
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
};

const char *cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal);
cudaError_t cudaSetDevice(int ordinal);
cudaError_t cudaGetDevice(int *ordinal);
cudaError_t cudaDeviceReset();
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaMalloc(void **memory, size_t size);
cudaError_t cudaFree(void *memory);
cudaError_t cudaHostRegister(void *memory, size_t size, unsigned flags);
cudaError_t cudaHostUnregister(void *memory);
cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags);
cudaError_t cudaMemset(void *memory, int value, size_t size);
cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling, const void *view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);

namespace emulation {

using ThreadBody = void (*)(const void *context);

cudaError_t launch(dim3 grid, dim3 block, size_t shared_bytes, ThreadBody body,
                   const void *context);
void run_grid(dim3 grid, dim3 block, size_t shared_bytes, ThreadBody body, const void *context);
void *dynamic_shared_memory();

/* Waits for the block, and returns how many of its threads voted yes. */
int block_barrier(bool vote);
/* Waits for the warp, and returns each lane's value; 0 for a lane that has ended. */
const uint64_t *warp_exchange(uint64_t value);

/* PTX's mma.m16n8k32 on bytes, with the fragments that it defines. The whole warp calls it. */
void add_product(uint32_t (&sums)[4], const uint32_t (&left)[4], bool left_is_signed,
                 const uint32_t (&right)[2], bool right_is_signed);

/* The texel at (x, y), clamped to the texture. It has to be `size` bytes long. */
const void *texel(cudaTextureObject_t texture, float x, float y, size_t size);

/* Fills fresh device memory with noise, and lets AddressSanitizer guard the gap behind it. */
void hand_out(uint8_t *memory, size_t size, size_t gap);

} // namespace emulation

template <class Params>
cudaError_t cudaLaunchKernel(void (*kernel)(Params), dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t /*stream*/)
{
    struct Call {
        void (*kernel)(Params);
        const Params *params;
    } call = {kernel, static_cast<const Params *>(arguments[0])};
    auto body = [](const void *context) {
        const Call *self = static_cast<const Call *>(context);
        self->kernel(*self->params);
    };
    return emulation::launch(grid, block, shared_bytes, body, &call);
}

template <class Texel>
Texel tex2D(cudaTextureObject_t texture, float x, float y)
{
    return *static_cast<const Texel *>(emulation::texel(texture, x, y, sizeof(Texel)));
}

#include "intrinsics.h"
