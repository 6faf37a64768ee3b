/* These options of a run bear on its stages and their plans. */
#pragma once

#include "core/bindings.h"

enum { MAX_STAGES = 256 };

typedef struct {
    bool exact;
    bool to_srgb;
    bool labels; /* samples are no colours, so stages may only move pixels */
    uint64_t max_pixels;
    const Bindings *bindings; /* replaced in the pipeline's text and its file's name; or NULL */
    int siblings;             /* the run's other pipelines, with which it shares memory for plans */
} PipelineParams;
