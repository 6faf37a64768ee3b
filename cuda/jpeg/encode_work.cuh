/* What the encoder is given for one picture, and what it reports. */
#pragma once

#include "recorder.cuh"

/* Where a picture's coded data and end marker lie in the batch's run of bytes. */
struct CodedSpan {
    uint64_t begin, end;
};

struct EncodeWork {
    Image in; /* gray or RGB, laid out as by recorder_take_image */
    int quality;
    bool subsample;
    CodedSpan *span; /* on the card */
};
