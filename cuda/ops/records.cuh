/* Each op has a function that records its launches, which ops_record calls. It is given one work or
 * more, and all of them share a launch. */
#pragma once

#include "work.cuh"

#define OP(kind, name, describe, record, traits)                                                   \
    bool record(Recorder *recorder, const OpWork *works, int count);
#include "ops/list.inc"
#undef OP

/* record_warp chooses between textures and plain loads. Here the caller does, to test and time
 * both. */
bool record_warp_reading(Recorder *recorder, const OpWork *works, int count, bool through_textures);

/* What record_resample does where the tensor cores do not suit: a kernel for each pass. */
bool record_resample_by_passes(Recorder *recorder, const OpWork *works, int count);

/* Special cases that have files of their own. */
bool record_opaque_gradient(Recorder *recorder, const OpWork *works, int count);
bool record_small_median(Recorder *recorder, const OpWork *works,
                         int count); /* 3 or 5, and no alpha */
bool record_nearest(Recorder *recorder, const OpWork *works, int count);
bool record_premultiplied_resample(Recorder *recorder, const OpWork *works, int count);
