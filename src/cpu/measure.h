/* The host's part in --measure. */
#pragma once

#include "ops/measure.h"

ChannelSums sum_channels(const Image *picture);

/* One bit for each of the 8x8 lowest frequencies of the thumbnail's cosine transform, row by row
 * from the top bit, which is set if it is above their median. */
uint64_t perceptual_hash(const uint8_t thumbnail[THUMBNAIL_BYTES]);
