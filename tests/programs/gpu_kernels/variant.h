/* A variant is one way to run ops: an instruction set, or a path through the CUDA kernels. */
#pragma once

#include "core/error.h"
#include "ops/op.h"

BEGIN_C_API

/* Both pictures are in host memory, at any address and stride. A source has no input pixels. */
typedef struct {
    const Op *op;
    Image in, out;
} Case;

enum { MAX_CASES = 4 };

typedef struct {
    const char *name;
    /* Asked of a trial's first op. NULL: all are supported. */
    bool (*supports)(const Op *op);
    /* The ops have one kind, the same channels, and the same constants, but for what depends on a
     * picture: shapes, positions, mirrors, overlays and resampling weights. The bytes round each
     * output's rows are checked afterwards; a variant guards memory of its own itself. */
    bool (*run)(const Case *cases, int count, Error *err);
} Variant;

/* Each list ends with a variant that has no name. */
extern const Variant cpu_variants[];
extern const Variant cuda_variants[];

END_C_API
