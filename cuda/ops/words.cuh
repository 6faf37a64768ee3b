/* Bytes in registers: four to a word, lowest first, and four words to a chunk, which is the most
 * that one instruction loads or stores. Arrays of words stay in registers only while every index
 * is known at compile time, so all loops over them are unrolled. */
#pragma once

#include <stdlib.h>

#include "device.cuh"
#include "ops/gpu.h"

constexpr int WORD_BYTES = 4;
constexpr int CHUNK_WORDS = 4;
constexpr int CHUNK_BYTES = 16;

static_assert(LANE_ROW_ALIGNMENT % CHUNK_BYTES == 0, "rows are read and written in whole chunks");

template <int COUNT>
struct alignas(CHUNK_BYTES) Chunks {
    uint32_t words[COUNT * CHUNK_WORDS];
};

using Chunk = Chunks<1>;

#ifdef __CUDA_ARCH__
#define SM_VERSION __CUDA_ARCH__
#else
#define SM_VERSION 0
#endif

/* byte_of in one instruction, for inner loops. The compiler makes two of a shift and a mask. */
DEVICE int32_t extract_byte(uint32_t word, int index)
{
    return (int32_t)__byte_perm(word, 0, 0x4440 + index);
}

/* The four bytes from `offset` on. Any past the array's end are arbitrary. */
template <int COUNT>
DEVICE uint32_t word_at(const uint32_t (&words)[COUNT], int offset)
{
    int index = offset / WORD_BYTES;
    return __funnelshift_r(words[index], words[min_int(index + 1, COUNT - 1)],
                           8 * (offset % WORD_BYTES));
}

/* A word of byte `index` of each argument. */
DEVICE uint32_t gather_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d, int index)
{
    uint32_t pair = 0x40 + 0x11 * index;
    return __byte_perm(__byte_perm(a, b, pair), __byte_perm(c, d, pair), 0x5410);
}

/* The top bit of each byte that is FF. No other byte carries into a top bit that is set. */
DEVICE uint32_t mark_full_bytes(uint32_t word)
{
    return ((word & 0x7f7f7f7f) + 0x01010101) & word & 0x80808080;
}

DEVICE uint32_t pack_word(const uint8_t (&bytes)[WORD_BYTES])
{
    return pack_bytes(bytes[0], bytes[1], bytes[2], bytes[3]);
}

DEVICE void unpack_word(uint32_t word, uint8_t *bytes)
{
#pragma unroll
    for (int i = 0; i < WORD_BYTES; i++)
        bytes[i] = byte_of(word, i);
}

/* A word of four values, each limited to 0..255. */
DEVICE uint32_t pack_clamped(const int32_t (&values)[WORD_BYTES])
{
#if SM_VERSION >= 720
    uint32_t upper, word;
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(upper) : "r"(values[3]), "r"(values[2]));
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %3;"
        : "=r"(word)
        : "r"(values[1]), "r"(values[0]), "r"(upper));
    return word;
#else
    return pack_bytes(clamp_byte(values[0]), clamp_byte(values[1]), clamp_byte(values[2]),
                      clamp_byte(values[3]));
#endif
}

/* Adds the products of four samples and four unsigned byte weights to `sum`. */
DEVICE uint32_t dot_bytes(uint32_t samples, uint32_t weights, uint32_t sum)
{
#if SM_VERSION >= 610
    return __dp4a(samples, weights, sum);
#else
    for (int i = 0; i < WORD_BYTES; i++)
        sum += byte_of(samples, i) * byte_of(weights, i);
    return sum;
#endif
}

/* The same with signed byte weights. */
DEVICE int32_t dot_signed_bytes(uint32_t samples, uint32_t weights, int32_t sum)
{
#if SM_VERSION >= 610
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples), "r"(weights));
#else
    for (int i = 0; i < WORD_BYTES; i++)
        sum += (int32_t)byte_of(samples, i) * (int8_t)byte_of(weights, i);
#endif
    return sum;
}

/* The same with unsigned 16-bit weights, two to a word. */
DEVICE uint32_t dot_halves(uint32_t samples, uint32_t first_two, uint32_t last_two, uint32_t sum)
{
#if SM_VERSION >= 610
    return __dp2a_hi(last_two, samples, __dp2a_lo(first_two, samples, sum));
#else
    return sum + byte_of(samples, 0) * (first_two & 0xFFFF) +
           byte_of(samples, 1) * (first_two >> 16) + byte_of(samples, 2) * (last_two & 0xFFFF) +
           byte_of(samples, 3) * (last_two >> 16);
#endif
}

/* The same for the word's low or high pair of samples. Both weights fit an int16_t, or both a
 * uint16_t, and they are known at compile time. */
DEVICE int32_t dot_pair(uint32_t samples, bool high, int first, int second, int32_t sum)
{
#if SM_VERSION >= 610
    uint32_t weights = (first & 0xFFFF) | (uint32_t)second << 16;
    if (first >= 0 && second >= 0)
        return (int32_t)(high ? __dp2a_hi(weights, samples, (uint32_t)sum)
                              : __dp2a_lo(weights, samples, (uint32_t)sum));
    int32_t result;
    if (high)
        asm("dp2a.hi.s32.u32 %0, %1, %2, %3;"
            : "=r"(result)
            : "r"(weights), "r"(samples), "r"(sum));
    else
        asm("dp2a.lo.s32.u32 %0, %1, %2, %3;"
            : "=r"(result)
            : "r"(weights), "r"(samples), "r"(sum));
    return result;
#else
    return sum + first * (int32_t)byte_of(samples, high ? 2 : 0) +
           second * (int32_t)byte_of(samples, high ? 3 : 1);
#endif
}

/* Adds the absolute differences of four pairs of bytes to `sum`. */
DEVICE uint32_t add_distances(uint32_t a, uint32_t b, uint32_t sum)
{
#ifdef __CUDA_ARCH__
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#else
    for (int i = 0; i < WORD_BYTES; i++)
        sum += abs((int)byte_of(a, i) - (int)byte_of(b, i));
#endif
    return sum;
}

/* The loads are for device memory that the running kernel does not write. */
DEVICE uint32_t load_word(const void *address)
{
    return __ldg(static_cast<const uint32_t *>(address));
}

DEVICE void load_chunk(const void *address, uint32_t *words)
{
    uint4 chunk = __ldg(static_cast<const uint4 *>(address));
    words[0] = chunk.x;
    words[1] = chunk.y;
    words[2] = chunk.z;
    words[3] = chunk.w;
}

DEVICE void store_chunk(void *address, const uint32_t *words)
{
    *static_cast<uint4 *>(address) = {words[0], words[1], words[2], words[3]};
}

/* Starts copying a chunk into shared memory, past the registers where the card can. */
DEVICE void start_chunk_copy(void *shared, const void *global)
{
#if SM_VERSION >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"((uint32_t)__cvta_generic_to_shared(shared)), "l"(global)
                 : "memory");
#else
    *static_cast<uint4 *>(shared) = __ldg(static_cast<const uint4 *>(global));
#endif
}

/* A barrier that also waits for the copies that the block has started. */
DEVICE void finish_chunk_copies()
{
#if SM_VERSION >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}
