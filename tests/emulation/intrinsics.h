/* The vector types and device functions that the kernels use, on the host. */
#pragma once

#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Aligned as on the card, so that UndefinedBehaviorSanitizer sees a misaligned access. */
template <class T>
struct alignas(2 * sizeof(T)) Vector2 {
    T x, y;
};

template <class T>
struct alignas(4 * sizeof(T)) Vector4 {
    T x, y, z, w;
};

using uchar2 = Vector2<unsigned char>;
using uchar4 = Vector4<unsigned char>;
using int2 = Vector2<int>;
using int4 = Vector4<int>;
using uint2 = Vector2<unsigned>;
using uint4 = Vector4<unsigned>;

template <class T>
T min(T a, T b)
{
    return a < b ? a : b;
}

template <class T>
T max(T a, T b)
{
    return a > b ? a : b;
}

template <class T>
T __ldg(const T *address)
{
    return *address;
}

inline int __popc(unsigned value)
{
    return __builtin_popcount(value);
}

inline int __popcll(unsigned long long value)
{
    return __builtin_popcountll(value);
}

inline int __clz(int value)
{
    return value ? __builtin_clz(value) : 32;
}

inline int __clzll(long long value)
{
    return value ? __builtin_clzll(value) : 64;
}

inline int __ffs(int value)
{
    return __builtin_ffs(value);
}

inline int __ffsll(long long value)
{
    return __builtin_ffsll(value);
}

inline unsigned __brev(unsigned value)
{
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    return __builtin_bswap32((value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)
{
    return (static_cast<uint64_t>(high) << 32 | low) << (shift & 31) >> 32;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return (static_cast<uint64_t>(high) << 32 | low) >> (shift & 31);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    uint64_t bytes = static_cast<uint64_t>(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum)
{
    for (int shift = 0; shift < 32; shift += 8)
        sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
}

inline unsigned __vsetleu4(unsigned a, unsigned b)
{
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += 8)
        result |= static_cast<unsigned>((a >> shift & 0xff) <= (b >> shift & 0xff)) << shift;
    return result;
}

inline unsigned __vminu2(unsigned a, unsigned b)
{
    return min(a >> 16, b >> 16) << 16 | min(a & 0xffff, b & 0xffff);
}

inline unsigned __vmaxu2(unsigned a, unsigned b)
{
    return max(a >> 16, b >> 16) << 16 | max(a & 0xffff, b & 0xffff);
}

/* Fibers only change at a barrier or a warp call, so plain accesses are atomic. */

template <class T, class Value>
T atomicAdd(T *address, Value value)
{
    T old = *address;
    *address = old + static_cast<T>(value);
    return old;
}

template <class T, class Value>
T atomicOr(T *address, Value value)
{
    T old = *address;
    *address = old | static_cast<T>(value);
    return old;
}

template <class T>
T atomicXor(T *address, T value)
{
    T old = *address;
    *address = old ^ value;
    return old;
}

template <class T>
T atomicMin(T *address, T value)
{
    T old = *address;
    *address = min(old, value);
    return old;
}

template <class T>
T atomicMax(T *address, T value)
{
    T old = *address;
    *address = max(old, value);
    return old;
}

/* Shared memory is static, and all statics lie within a gigabyte of one another. */
inline uintptr_t shared_window()
{
    return reinterpret_cast<uintptr_t>(&threadIdx) - (1U << 30);
}

inline size_t __cvta_generic_to_shared(const void *pointer)
{
    return reinterpret_cast<uintptr_t>(pointer) - shared_window();
}

inline void *__cvta_shared_to_generic(size_t address)
{
    return reinterpret_cast<void *>(shared_window() + address); // NOLINT(performance-no-int-to-ptr)
}

inline void __threadfence()
{
}

inline void __syncthreads()
{
    emulation::block_barrier(false);
}

inline int __syncthreads_count(int vote)
{
    return emulation::block_barrier(vote != 0);
}

inline int __syncthreads_or(int vote)
{
    return __syncthreads_count(vote) != 0;
}

inline void __syncwarp()
{
    emulation::warp_exchange(0);
}

template <class T>
T __shfl_sync(unsigned /*mask*/, T value, unsigned lane)
{
    return static_cast<T>(emulation::warp_exchange(static_cast<uint64_t>(value))[lane % 32]);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance)
{
    unsigned lane = threadIdx.x % 32;
    return __shfl_sync(mask, value, lane >= distance ? lane - distance : lane);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance)
{
    unsigned lane = threadIdx.x % 32;
    return __shfl_sync(mask, value, lane + distance < 32 ? lane + distance : lane);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned bits)
{
    return __shfl_sync(mask, value, threadIdx.x ^ bits);
}

inline unsigned __ballot_sync(unsigned /*mask*/, int vote)
{
    const uint64_t *votes = emulation::warp_exchange(vote != 0);
    unsigned ballot = 0;
    for (int lane = 0; lane < 32; lane++)
        ballot |= votes[lane] << lane;
    return ballot;
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
