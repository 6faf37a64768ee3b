/* Exact products of byte matrices on the tensor cores. A warp multiplies 16x32 bytes by 32x8, and
 * each of its threads holds a fragment of all three matrices. */
#pragma once

#include "words.cuh"

/* The first architecture with this shape of product, as nvcc writes it. */
constexpr int TENSOR_ARCHITECTURE = 80;

/* A warp is eight teams of four threads. */
constexpr int TEAM = 4;

DEVICE int this_team()
{
    return (int)(threadIdx.x % WARP / TEAM);
}

DEVICE int place_in_team()
{
    return (int)(threadIdx.x % TEAM);
}

/* Team i has rows i and i + 8, in its even and its odd words. A word is four bytes of a row. */
struct alignas(16) LeftFragment {
    uint32_t words[4];
};

/* Team i has column i. Word k meets words 2k and 2k + 1 of the left threads in the same place. */
struct alignas(8) RightFragment {
    uint32_t words[2];
};

/* Columns 2p and 2p + 1 for the thread in place p: first of row i, then of row i + 8. They wrap. */
struct SumFragment {
    uint32_t sums[4];
};

enum class Signs : uint8_t { NEITHER, LEFT, RIGHT };

#define TENSOR_PRODUCT(types)                                                                      \
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32." types ".s32 "                            \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                 \
                 : "+r"(to.sums[0]), "+r"(to.sums[1]), "+r"(to.sums[2]), "+r"(to.sums[3])          \
                 : "r"(left.words[0]), "r"(left.words[1]), "r"(left.words[2]), "r"(left.words[3]), \
                   "r"(right.words[0]), "r"(right.words[1]))

/* The whole warp calls it. SIGNS says which side's bytes are signed. */
template <Signs SIGNS>
DEVICE void add_product(SumFragment &to, const LeftFragment &left, const RightFragment &right)
{
#if defined(CUDA_EMULATION)
    emulation::add_product(to.sums, left.words, SIGNS == Signs::LEFT, right.words,
                           SIGNS == Signs::RIGHT);
#elif SM_VERSION >= 800
    if constexpr (SIGNS == Signs::LEFT)
        TENSOR_PRODUCT("s8.u8");
    else if constexpr (SIGNS == Signs::RIGHT)
        TENSOR_PRODUCT("u8.s8");
    else
        TENSOR_PRODUCT("u8.u8");
#else
    __trap();
#endif
}

#undef TENSOR_PRODUCT
