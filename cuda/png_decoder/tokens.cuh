/* Finds a block's tokens, a window of the stream at a time. As with JPEG (jpeg/sync.cuh), a reader
 * that starts at the wrong bit soon falls into step with the right one. So each thread skims a
 * subsequence from its first bit, and again for as long as the one before ends elsewhere. */
#pragma once

#include "png_decoder/block_header.cuh"

constexpr uint32_t SUBSEQUENCE_BITS = 256;

/* A literal is a byte with a length of 1. */
struct Token {
    Meaning meaning;
    uint32_t length;
    uint32_t value; /* the byte, or the distance */
};

DEVICE Token read_token(const BlockCodes &codes, DeflateReader &reader)
{
    Decoded first = codes.literals.read(reader);
    if (first.meaning != MEANS_COPY)
        return {first.meaning, 1, first.value};
    Decoded distance = codes.distances.read(reader);
    return {distance.meaning == MEANS_VALUE ? MEANS_COPY : MEANS_DAMAGE, first.value,
            distance.value};
}

/* The tokens that start in one subsequence. */
struct Subsequence {
    uint32_t start, end;
    uint32_t bytes; /* that they stand for */
    bool ends_block, is_damaged;
};

/* Reaching `stream_end` is damage, since the checksum lies before it. */
DEVICE Subsequence skim(const BlockCodes &codes, const uint32_t *stream, uint32_t stream_end,
                        uint32_t start, uint32_t limit)
{
    DeflateReader reader(stream, min(start, stream_end));
    uint32_t bytes = 0;
    limit = min(limit, stream_end);
    while (reader.position < limit) {
        Token token = read_token(codes, reader);
        if (token.meaning >= MEANS_END)
            return {start, reader.position, bytes, true, token.meaning == MEANS_DAMAGE};
        bytes += token.length;
    }
    bool overruns = reader.position >= stream_end;
    return {start, reader.position, bytes, overruns, overruns};
}

/* In shared memory. */
struct Seams {
    uint32_t ends[INFLATE_THREADS];
    uint32_t last; /* the first subsequence that ends the block, or else the window's last */
};

/* A window whose subsequences all start where the one before ends. */
struct Settled {
    Subsequence own; /* with no bytes, if it lies past the block's end */
    uint32_t end, rounds;
    bool ends_block, is_damaged;
};

/* Every thread of the block calls it. A round settles at least one more subsequence. */
DEVICE Settled settle_window(const BlockCodes &codes, Seams &seams, const uint32_t *stream,
                             uint32_t stream_end, uint32_t position)
{
    const uint32_t me = threadIdx.x, limit = position + (me + 1) * SUBSEQUENCE_BITS;
    uint32_t start = limit - SUBSEQUENCE_BITS, last = 0;
    Settled window = {};
    for (bool is_stale = true; __syncthreads_or(is_stale); window.rounds++) {
        if (is_stale)
            window.own = skim(codes, stream, stream_end, start, limit);
        seams.ends[me] = window.own.end;
        if (me == 0)
            seams.last = INFLATE_THREADS - 1;
        __syncthreads();
        if (window.own.ends_block)
            atomicMin(&seams.last, me);
        __syncthreads();
        last = seams.last;
        start = me ? seams.ends[me - 1] : position;
        is_stale = me <= last && start != window.own.start;
    }
    window.end = seams.ends[last];
    window.ends_block = __syncthreads_or(me == last && window.own.ends_block);
    window.is_damaged = __syncthreads_or(me == last && window.own.is_damaged);
    if (me > last)
        window.own.bytes = 0;
    return window;
}
