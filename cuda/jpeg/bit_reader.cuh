/* Reads a stream of bits, most significant first. It looks up to 12 bytes ahead. */
#pragma once

#include "device.cuh"

DEVICE uint32_t swap_bytes(uint32_t word)
{
    return __byte_perm(word, 0, 0x0123);
}

DEVICE uint32_t stream_word(const uint32_t *stream, uint32_t index)
{
    return swap_bytes(__ldg(stream + index));
}

/* Starts a word's sector on its way into the L1 cache, without waiting for it. */
DEVICE void prefetch_word(const uint32_t *stream, uint32_t index)
{
#ifdef CUDA_EMULATION
    *static_cast<const volatile uint32_t *>(stream + index);
#else
    asm volatile("prefetch.global.L1 [%0];" : : "l"(stream + index));
#endif
}

/* The 32 bits from `position` on. */
DEVICE uint32_t bits_at(const uint32_t *stream, uint32_t position)
{
    uint32_t index = position / 32;
    return __funnelshift_l(stream_word(stream, index + 1), stream_word(stream, index), position);
}

struct BitReader {
    const uint32_t *stream;
    uint32_t position;
    uint32_t current, next;
    uint32_t arriving; /* as loaded: touching it any sooner would wait for the load */
};

DEVICE BitReader reader_at(const uint32_t *stream, uint32_t position)
{
    uint32_t index = position / 32;
    return {stream, position, stream_word(stream, index), stream_word(stream, index + 1),
            __ldg(stream + index + 2)};
}

DEVICE uint32_t reader_peek(const BitReader &reader)
{
    return __funnelshift_l(reader.next, reader.current, reader.position);
}

/* Up to 31 bits. Some lane leaves its word at nearly every step, so this does not branch. */
DEVICE void reader_skip(BitReader &reader, uint32_t count)
{
    uint32_t before = reader.position;
    reader.position += count;
    bool leaves_word = (before ^ reader.position) & 32;
    reader.current = leaves_word ? reader.next : reader.current;
    reader.next = leaves_word ? swap_bytes(reader.arriving) : reader.next;
    const uint32_t *ahead = reader.stream + 2 + reader.position / 32;
    if (leaves_word)
        reader.arriving = __ldg(ahead);
}
