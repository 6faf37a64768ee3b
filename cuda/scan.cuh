/* Prefix sums over a warp, a block and a run of blocks. Every thread of the block calls them. */
#pragma once

#include "device.cuh"

/* The sum of this lane's value and those before it. */
template <class T>
DEVICE T warp_scan(T value)
{
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        T before = __shfl_up_sync(WHOLE_WARP, value, distance);
        if (threadIdx.x % WARP >= distance)
            value += before;
    }
    return value;
}

template <class T>
struct Scanned {
    T before, total;
};

template <int THREADS, class T>
DEVICE Scanned<T> block_scan(T value)
{
    /* Unless they are aligned, wide loads of them also read what lies before, which is a race. */
    __shared__ __align__(16) T warp_totals[THREADS / WARP];
    T through_me = warp_scan(value);
    __syncthreads(); /* an earlier scan may still be reading */
    if (threadIdx.x % WARP == WARP - 1)
        warp_totals[threadIdx.x / WARP] = through_me;
    __syncthreads();
    Scanned<T> scanned = {through_me - value, 0};
#pragma unroll
    for (unsigned warp = 0; warp < THREADS / WARP; warp++) {
        if (warp < threadIdx.x / WARP)
            scanned.before += warp_totals[warp];
        scanned.total += warp_totals[warp];
    }
    return scanned;
}

/* One block's word in a chained scan: a sum of 62 bits, and what it covers. It starts as 0. */
using Link = unsigned long long;

constexpr Link LINK_OWN_SUM = Link{1} << 62, LINK_WHOLE_SUM = Link{1} << 63;
constexpr Link LINK_SUM_MASK = LINK_OWN_SUM - 1;

/* A warp adds up the links before `index`, back to the nearest that covers all before it. */
DEVICE Link look_back(const volatile Link *links, uint32_t index, Link mask)
{
    int lane = static_cast<int>(threadIdx.x);
    Link sum = 0;
    for (int at = static_cast<int>(index) - 1 - lane;; at -= WARP) {
        Link link = LINK_WHOLE_SUM;
        if (at >= 0) {
            do
                link = links[at];
            while (!link);
        }
        int nearest_whole = __ffs(static_cast<int>(__ballot_sync(WHOLE_WARP, link >> 63)));
        if (!nearest_whole || lane < nearest_whole)
            sum = (sum + link) & mask;
        if (nearest_whole)
            return __shfl_sync(WHOLE_WARP, warp_scan(sum), WARP - 1) & mask;
    }
}

/* The sum of `total` over the `index` blocks before this one, in a single pass (Merrill and
 * Garland's decoupled look-back). Like CUB, it relies on blocks starting in order. It returns only
 * after they have all made the call. Gaps of 5 bits in `mask` keep several sums apart. */
DEVICE Link chained_scan(volatile Link *links, uint32_t index, Link total,
                         Link mask = LINK_SUM_MASK)
{
    __shared__ Link result;
    __syncthreads();
    if (threadIdx.x < WARP) {
        if (threadIdx.x == 0)
            links[index] = LINK_OWN_SUM | (total & mask);
        Link before = look_back(links, index, mask);
        if (threadIdx.x == 0) {
            links[index] = LINK_WHOLE_SUM | ((before + (total & mask)) & mask);
            result = before;
        }
    }
    __syncthreads();
    return result;
}
