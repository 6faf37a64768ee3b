/* What an encoder on the card is given, and what it reports. */
#pragma once

#include "recorder.cuh"

/* Where a picture's coded data lies in the batch's run of bytes. */
struct CodedSpan {
    uint64_t begin, end;
};

struct EncodeWork {
    Image in; /* laid out as by recorder_take_image */
    Encoding encoding;
    CodedSpan *span; /* on the card, like the next */
    /* Set if the span holds the picture's rows instead, end to end, for the host to code. */
    uint32_t *gave_pixels = nullptr;
};

/* The coded data of a whole batch, which is fetched with one copy. */
struct CodedRun {
    uint8_t *bytes;
    size_t capacity;
    const uint64_t *start; /* on the card: where the encoder before ended, or NULL for the first */
};

static __device__ __forceinline__ uint64_t run_start(const CodedRun &run)
{
    return run.start ? *run.start : 0;
}

struct LaneEncoder {
    /* Roughly how much device memory it takes beside its input and output. */
    size_t (*footprint)(Shape shape, const Encoding *encoding);
    /* A cautious guess at the coded data, which a lane corrects by what its last batch came to. */
    size_t (*expected_size)(Shape shape, const Encoding *encoding);
    /* The works are of one kind, and their spans follow one another from run_start on. A picture
     * that ends past the capacity is incomplete, but its span is right. An empty span declines the
     * picture to the CPU. False: no room. */
    bool (*record)(Recorder *recorder, const EncodeWork *works, int count, const CodedRun &run);
    /* The most that a span can hold. NULL if that is too far above the usual to be of use. */
    size_t (*largest_size)(Shape shape) = nullptr;
};
