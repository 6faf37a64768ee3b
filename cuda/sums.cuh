/* Adds up the channels of a batch's results, for --measure. */
#pragma once

#include "recorder.cuh"

struct SumsWork {
    Image picture;
    ChannelSums *sums; /* on the card, and zeros so far */
};

/* False: no room. */
bool sums_record(Recorder *recorder, const SumsWork *works, int count);
