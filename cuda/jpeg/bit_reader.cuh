/* Reads a stream of bits, most significant first. It looks up to 8 bytes ahead. */
#pragma once

#include "device.cuh"

DEVICE uint32_t stream_word(const uint32_t *stream, uint32_t index)
{
    return __byte_perm(__ldg(stream + index), 0, 0x0123);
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
};

DEVICE BitReader reader_at(const uint32_t *stream, uint32_t position)
{
    uint32_t index = position / 32;
    return {stream, position, stream_word(stream, index), stream_word(stream, index + 1)};
}

DEVICE uint32_t reader_peek(const BitReader &reader)
{
    return __funnelshift_l(reader.next, reader.current, reader.position);
}

/* Up to 31 bits. */
DEVICE void reader_skip(BitReader &reader, uint32_t count)
{
    bool leaves_word = reader.position % 32 + count >= 32;
    reader.position += count;
    if (leaves_word) {
        reader.current = reader.next;
        reader.next = stream_word(reader.stream, reader.position / 32 + 1);
    }
}
