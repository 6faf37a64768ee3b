/* Each op's half of ops_record. The works are at least one, and share a launch. */
#pragma once

#include "ops.cuh"

#define OP(kind, name, describe, record, traits)                                                   \
    bool record(Batch *batch, const OpWork *works, int count);
#include "ops/list.inc"
#undef OP

/* record_warp, with the choice that it makes left to the caller, so that both can be measured. */
bool record_warp_reading(Batch *batch, const OpWork *works, int count, bool through_textures);

/* The cases that some of those leave to other files. */
bool record_opaque_gradient(Batch *batch, const OpWork *works, int count);
bool record_small_median(Batch *batch, const OpWork *works, int count); /* 3 or 5, and no alpha */
bool record_nearest(Batch *batch, const OpWork *works, int count);
bool record_premultiplied_resample(Batch *batch, const OpWork *works, int count);
