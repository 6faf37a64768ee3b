/* Resampling on the tensor cores. */
#pragma once

#include "work.cuh"

/* The pictures of one launch. */
struct TensorWorks {
    int count = 0;
    OpWork works[LANE_MAX_TASKS];
    int steps_down[LANE_MAX_TASKS];
};

/* Adds the work if it suits the kernel. That takes a card with tensor cores, an RGB picture, a pass
 * across before one down, and a height that shrinks at most about seven times. */
bool tensor_works_add(TensorWorks *taken, const Recorder *recorder, const OpWork &work);
bool record_tensor_resample(Recorder *recorder, const TensorWorks &taken);
