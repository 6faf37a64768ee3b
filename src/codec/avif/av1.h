/* What AV1's own headers say, and libavif does not tell. */
#pragma once

#include "core/base.h"

/* Whether a still picture was coded without quantising. False for a video's frame. */
bool av1_is_lossless(Bytes units);
