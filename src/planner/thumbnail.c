#include "planner/thumbnail.h"

#include <string.h>

#include "ops/measure.h"
#include "planner/planner.h"

/* As Pillow's convert("L"), which ignores alpha. */
static bool plan_luma(Planner *planner)
{
    int channels = planner->shape.channels;
    if (channels == 1)
        return true;
    Op *op = planner_begin(planner, OP_MATRIX);
    op->out.channels = 1;
    if (colour_count(channels) == 1)
        op->matrix.weights[0][0] = MATRIX_ONE;
    else
        memcpy(op->matrix.weights[0], luma_weights, sizeof luma_weights);
    return planner_add(planner);
}

const Plan *thumbnail_plan(Cache *cache, Shape shape, Error *err)
{
    static const char owner;
    CacheKey key = {.owner = &owner, .data = &shape, .size = sizeof shape};
    const Plan *plan = cache_find(cache, key);
    if (plan)
        return plan;
    Planner planner = {.shape = shape, .err = err, .cache = cache, .max_pixels = UINT64_MAX};
    if (plan_luma(&planner)) {
        planner.stage = 1; /* so that a batch's gray pictures keep step with the others */
        if (planner_resize(&planner, THUMBNAIL_SIDE, THUMBNAIL_SIDE, FILTER_LANCZOS))
            plan = planner_finish(&planner, shape, false, key);
    }
    planner_free(&planner);
    return plan;
}
