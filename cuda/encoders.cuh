/* The encoders that a lane has, by the kind of encoding. */
#pragma once

#include "encode_work.cuh"

/* Not for ENCODING_NONE. */
const LaneEncoder *lane_encoder(EncodingKind kind);

/* The most that the works can come to, or SIZE_MAX. */
size_t encoders_largest_size(const EncodeWork *works, int count);

/* Gives each encoder its works, in their order. The first work's data starts the run. False: no
 * room. */
bool encoders_record(Recorder *recorder, const EncodeWork *works, int count, uint8_t *coded,
                     size_t capacity);
