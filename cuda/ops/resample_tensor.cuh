/* Resampling on the tensor cores. */
#pragma once

#include "work.cuh"

/* It takes a card that has them, RGB pictures, a pass across before one down, and heights that
 * shrink at most about seven times. */
bool suits_tensor_resample(const Recorder *recorder, const OpWork *works, int count);
bool record_tensor_resample(Recorder *recorder, const OpWork *works, int count);
