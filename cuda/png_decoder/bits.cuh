/* Reads a deflate stream, whose bits go from the lowest of each word on. */
#pragma once

#include "device.cuh"

/* The 32 bits from `position` on. */
DEVICE uint32_t deflate_bits_at(const uint32_t *stream, uint32_t position)
{
    const uint32_t *word = stream + position / 32;
    return __funnelshift_r(__ldg(word), __ldg(word + 1), position);
}

/* `count` is below 32. */
DEVICE uint32_t low_bits(uint32_t bits, uint32_t count)
{
    return bits & ~(UINT32_MAX << count);
}

/* It fetches a word ahead of its need, so that no symbol waits for memory. */
struct DeflateReader {
    const uint32_t *stream;
    uint32_t position;
    uint32_t words[3];

    __device__ __forceinline__ DeflateReader(const uint32_t *from, uint32_t start)
        : stream(from),
          position(start), words{__ldg(from + start / 32), __ldg(from + start / 32 + 1),
                                 __ldg(from + start / 32 + 2)}
    {
    }

    __device__ __forceinline__ uint32_t peek() const
    {
        return __funnelshift_r(words[0], words[1], position);
    }

    /* Up to 31 bits. */
    __device__ __forceinline__ void skip(uint32_t count)
    {
        uint32_t before = position;
        position += count;
        if ((before ^ position) & 32) {
            words[0] = words[1];
            words[1] = words[2];
            words[2] = __ldg(stream + position / 32 + 2);
        }
    }
};
