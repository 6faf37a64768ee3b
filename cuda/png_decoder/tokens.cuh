/* Finds a block's tokens, a window of the stream at a time. As with JPEG (jpeg/sync.cuh), a reader
 * that starts at the wrong bit soon falls into step with the right one. So each thread skims a
 * subsequence from its first bit, and again for as long as the one before ends elsewhere. */
#pragma once

#include "png_decoder/block_header.cuh"

constexpr uint32_t SUBSEQUENCE_BITS = 128;

/* A literal is a byte with a length of 1. */
struct Token {
    Meaning meaning;
    uint32_t length;
    uint32_t value; /* the byte, or the distance */
};

DEVICE Token read_token(const BlockCodes &codes, const uint32_t *stream, uint32_t &position)
{
    CodedSymbol first = codes.literals.read(stream, position);
    if (first.meaning() != MEANS_COPY)
        return {first.meaning(), 1, first.base()};
    CodedSymbol distance = codes.distances.read(stream, position);
    return {distance.meaning() == MEANS_VALUE ? MEANS_COPY : MEANS_DAMAGE, first.value(),
            distance.value()};
}

/* The tokens that start in one subsequence. */
struct Subsequence {
    uint32_t start, end;
    uint32_t bytes; /* that they stand for */
    Meaning ending; /* that of the last */
};

DEVICE bool ends_block(const Subsequence &subsequence)
{
    return subsequence.ending >= MEANS_END;
}

/* Reaching `stream_end` is damage, since the checksum lies before it. */
DEVICE Subsequence skim(const BlockCodes &codes, const uint32_t *stream, uint32_t stream_end,
                        uint32_t start, uint32_t limit)
{
    Subsequence own = {start, start, 0, MEANS_VALUE};
    for (limit = min(limit, stream_end); (own.end < limit) & !ends_block(own);) {
        Token token = read_token(codes, stream, own.end);
        own.bytes += token.length;
        own.ending = token.meaning;
    }
    own.bytes -= own.ending == MEANS_END;
    own.ending = own.end < stream_end ? own.ending : MEANS_DAMAGE;
    return own;
}

/* In shared memory. */
struct Seams {
    uint8_t overshoots[INFLATE_THREADS]; /* how far each subsequence reaches into the next */
    uint32_t last_index; /* of the first that ends the block, or else of the window's last */
    Subsequence last;
};

/* A window whose subsequences all start where the one before ends. */
struct Settled {
    Subsequence own; /* with no bytes, if it lies past the block's end */
    Subsequence last;
    int rounds;
};

/* Every thread of the block calls it. A round settles at least one more subsequence.
 * Those past an end of block go on settling too, since a wrong guess may have met that end. */
DEVICE Settled settle_window(const BlockCodes &codes, Seams &seams, const uint32_t *stream,
                             uint32_t stream_end, uint32_t position)
{
    const uint32_t me = threadIdx.x, first_bit = position + me * SUBSEQUENCE_BITS;
    uint32_t start = first_bit, last_index = 0;
    Settled window = {};
    for (bool is_stale = true; __syncthreads_or(is_stale && me <= last_index); window.rounds++) {
        if (is_stale)
            window.own = skim(codes, stream, stream_end, start, first_bit + SUBSEQUENCE_BITS);
        seams.overshoots[me] =
            ends_block(window.own)
                ? 0
                : static_cast<uint8_t>(window.own.end - first_bit - SUBSEQUENCE_BITS);
        if (me == 0)
            seams.last_index = INFLATE_THREADS - 1;
        __syncthreads();
        if (ends_block(window.own))
            atomicMin(&seams.last_index, me);
        __syncthreads();
        last_index = seams.last_index;
        start = first_bit + (me ? seams.overshoots[me - 1] : 0);
        is_stale = start != window.own.start;
        if (me == last_index)
            seams.last = window.own;
    }
    window.last = seams.last;
    if (me > last_index)
        window.own.bytes = 0;
    return window;
}
