/* Small helpers for kernels. */
#pragma once

#include <cuda_runtime.h>

#include "core/base.h"

#define DEVICE static __device__ __forceinline__

/* A kernel's parameter that is read where it lies, in the constant bank, and never copied. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GRID_CONSTANT const
#else
#define GRID_CONSTANT const __grid_constant__
#endif

constexpr int WARP = 32;
constexpr unsigned WHOLE_WARP = 0xffffffffU;

/* The block's Grid.shared_bytes, aligned to 16. */
template <class T>
DEVICE T *dynamic_shared()
{
#ifdef CUDA_EMULATION
    return static_cast<T *>(emulation::dynamic_shared_memory());
#else
    extern __shared__ uint4 dynamic_shared_memory[];
    return reinterpret_cast<T *>(dynamic_shared_memory);
#endif
}

/* A place in static shared memory, for a loop that moves it: an index costs an addition at each
 * load, and a pointer is kept in 64 bits. */
using SharedAddress = uint32_t;

DEVICE SharedAddress shared_address(const void *pointer)
{
    return static_cast<SharedAddress>(__cvta_generic_to_shared(pointer));
}

template <class T>
DEVICE T load_shared(SharedAddress address)
{
    return *static_cast<const T *>(__cvta_shared_to_generic(address));
}

DEVICE uint32_t byte_of(uint32_t word, int index)
{
    return word >> 8 * index & 0xff;
}

/* From the low byte of each. */
DEVICE uint32_t pack_bytes(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
{
    return __byte_perm(__byte_perm(first, second, 0x0040), __byte_perm(third, fourth, 0x0040),
                       0x5410);
}

/* The block copies an object that is aligned to 16 bytes. It does not wait. */
template <class T>
DEVICE void block_copy(T *to, const T *from)
{
    static_assert(sizeof(T) % sizeof(uint4) == 0, "copied 16 bytes at a time");
    for (unsigned i = threadIdx.x; i < sizeof(T) / sizeof(uint4); i += blockDim.x)
        reinterpret_cast<uint4 *>(to)[i] = reinterpret_cast<const uint4 *>(from)[i];
}
