/* A resample needs, for each axis, a table of which inputs each output reads and with what weights.
 * This makes those tables, and plans share them through the cache. */
#pragma once

#include "ops/op.h"
#include "planner/cache.h"
#include "planner/weights.h"

/* Maps `from` to `to`, of `inputs` samples, onto `outputs` samples. It is a cache key, so every
 * member takes four bytes. */
typedef struct {
    Filter filter;
    int inputs, outputs;
    float from, to; /* Pillow keeps them in single precision */
    int mirrored;   /* the tables serve the mirror image, and give the mirror image */
    int skip, keep; /* which of the tables' outputs are wanted */
    /* Above 0, the inputs that no wanted output reads will be cut off beforehand, and what is left
     * starts at a multiple of this. */
    int trim_step;
} AxisSpec;

typedef struct {
    ResampleAxis tables;
    int start, length; /* the inputs that the tables are for */
} Axis;

/* The number of inputs to an output. */
static inline double axis_scale(const AxisSpec *spec)
{
    float length = spec->to - spec->from;
    return (double)length / spec->outputs;
}

/* Whether it would leave the samples as they are, and so needs no tables. */
static inline bool axis_is_identity(const AxisSpec *spec)
{
    return spec->inputs == spec->outputs && spec->from == 0 && spec->to == (float)spec->inputs;
}

/* The axis is held until cache_release. */
const Axis *axis_get(Cache *cache, const AxisSpec *spec, Error *err);
