/* Each op has a function that records its launches, which ops_record calls. It is given one work or
 * more, and all of them share a launch. */
#pragma once

#include "work.cuh"

#define OP(kind, name, describe, record, traits)                                                   \
    bool record(Batch *batch, const OpWork *works, int count);
#include "ops/list.inc"
#undef OP

/* record_warp chooses between textures and plain loads. Here the caller does, to test and time
 * both. */
bool record_warp_reading(Batch *batch, const OpWork *works, int count, bool through_textures);

/* Special cases that have files of their own. */
bool record_opaque_gradient(Batch *batch, const OpWork *works, int count);
bool record_small_median(Batch *batch, const OpWork *works, int count); /* 3 or 5, and no alpha */
bool record_nearest(Batch *batch, const OpWork *works, int count);
bool record_premultiplied_resample(Batch *batch, const OpWork *works, int count);
