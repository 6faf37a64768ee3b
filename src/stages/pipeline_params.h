/* These options of a run bear on its stages and their plans. */
#pragma once

#include "core/base.h"

enum { MAX_STAGES = 256 };

typedef struct {
    bool exact;
    bool to_srgb;
    uint64_t max_pixels;
} PipelineParams;
