/* The ops as batched kernels. */
#pragma once

#include "batch.cuh"

/* One picture's op. Both pictures are on the card, laid out as by batch_take_image, except that
 * the stride may be any larger multiple of LANE_ROW_ALIGNMENT. They never overlap. */
struct OpWork {
    const Op *op;
    Image in, out;
};

/* Whether two ops can run in one launch: they need the same kernel and the same constants. */
bool ops_share_launch(const Op *a, const Op *b);

/* Records the launches for up to LANE_MAX_TASKS ops that share them. False: no room. */
bool ops_record(Batch *batch, const OpWork *works, int count);
