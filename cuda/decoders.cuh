/* The decoders that a lane has, by the kind of input. */
#pragma once

#include "decode_work.cuh"

/* Not for CODED_NONE. */
const LaneDecoder *lane_decoder(CodedKind kind);

/* Gives each decoder its works. False: no room. */
bool decoders_record(Recorder *recorder, const DecodeWork *works, int count);
