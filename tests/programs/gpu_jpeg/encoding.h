/* The GPU's encoders against libjpeg-turbo. */
#pragma once

#include "ops/gpu.h"

/* Whether the library codes these pixels as the lane did. */
bool has_same_code(const LaneTask *task, const Image *pixels, Error *err);
/* Encodes a batch of seeded pictures, and adds their number to `*taken`. None may be declined. */
bool run_encoding_batch(Lane *lane, uint64_t seed, int max_side, uint64_t *taken, Error *err);
