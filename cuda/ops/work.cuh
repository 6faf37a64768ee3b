/* The unit that the op kernels are given: one op on one picture. */
#pragma once

#include "recorder.cuh"

/* Both pictures are on the card, laid out as by recorder_take_image, except that
 * the stride may be any larger multiple of LANE_ROW_ALIGNMENT. They never overlap. */
struct OpWork {
    const Op *op;
    Image in, out;
};
