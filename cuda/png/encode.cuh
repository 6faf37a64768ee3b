/* PNG on the card, with the bytes of the host's quick coder. A picture that the host would compress
 * in another way goes back to it as pixels. */
#pragma once

#include "encode_work.cuh"

/* For ENCODING_PNG and ENCODING_BILEVEL_PNG. */
extern const LaneEncoder png_lane_encoder;
