/* Reads a stream of bits, most significant first in each word. It looks up to two words ahead. */
#pragma once

#include "device.cuh"

/* The 32 bits from `position` on. */
DEVICE uint32_t bits_at(const uint32_t *stream, uint32_t position)
{
    const uint32_t *word = stream + position / 32;
    return __funnelshift_l(__ldg(word + 1), __ldg(word), position);
}

/* A peek comes before every skip. It fetches the word that the skip may need, so that the fetch
 * overlaps with looking the symbol up. */
struct BitReader {
    const uint32_t *stream;
    uint32_t position;
    uint32_t current, next, ahead;
    uint32_t lacks_ahead; /* not a bool, which takes more instructions to keep */
};

DEVICE BitReader reader_at(const uint32_t *stream, uint32_t position)
{
    const uint32_t *word = stream + position / 32;
    return {stream, position, __ldg(word), __ldg(word + 1), 0, 1};
}

DEVICE uint32_t reader_peek(BitReader &reader)
{
    const uint32_t *word = reader.stream + reader.position / 32;
    if (reader.lacks_ahead)
        reader.ahead = __ldg(word + 2);
    return __funnelshift_l(reader.next, reader.current, reader.position);
}

/* Up to 31 bits. */
DEVICE void reader_skip(BitReader &reader, uint32_t count)
{
    uint32_t before = reader.position;
    reader.position += count;
    reader.lacks_ahead = (before ^ reader.position) & 32;
    if (reader.lacks_ahead) {
        reader.current = reader.next;
        reader.next = reader.ahead;
    }
}

/* Starts the sector that holds `position` on its way into the L1 cache, without waiting for it. */
DEVICE void prefetch_bits(const uint32_t *stream, uint32_t position)
{
#ifdef CUDA_EMULATION
    bits_at(stream, position);
#else
    asm volatile("prefetch.global.L1 [%0];" : : "l"(stream + position / 32));
#endif
}
