#include "planner/transform.h"

#include <math.h>

#include "ops/warp.h"

static Transform reorient_transform(const Op *op)
{
    const Transform transpose = {.b = 1, .d = 1};
    const ReorientOp turn = op->reorient;
    const Transform mirror = {.a = turn.mirror_x ? -1 : 1,
                              .c = turn.mirror_x ? op->in.width : 0,
                              .e = turn.mirror_y ? -1 : 1,
                              .f = turn.mirror_y ? op->in.height : 0};
    return turn.transpose ? transform_then(mirror, transpose) : mirror;
}

static Transform resample_transform(const AxisSpec *x, const AxisSpec *y)
{
    const double scale_x = x->outputs / ((double)x->to - x->from);
    const double scale_y = y->outputs / ((double)y->to - y->from);
    return (Transform){
        .a = scale_x, .c = -x->from * scale_x, .e = scale_y, .f = -y->from * scale_y};
}

/* A warp says where an output pixel's centre reads the input, so this is its inverse. */
static Transform warp_transform(const WarpOp *warp)
{
    const double unit = ldexp(1, -WARP_SHIFT);
    const double du_dx = (double)warp->du_dx * unit;
    const double du_dy = (double)warp->du_dy * unit;
    const double dv_dx = (double)warp->dv_dx * unit;
    const double dv_dy = (double)warp->dv_dy * unit;
    const double determinant = du_dx * dv_dy - du_dy * dv_dx;
    /* Sampling truncates a position's fraction, which on average takes half a step off it. */
    const double to_centre = 0.5 - ldexp(0.5, -WARP_FRACTION_BITS);

    const Transform from_first_centre = {.a = 1,
                                         .c = -((double)warp->u0 * unit + to_centre),
                                         .e = 1,
                                         .f = -((double)warp->v0 * unit + to_centre)};
    const Transform inverse = {dv_dy / determinant,  -du_dy / determinant, 0.5,
                               -dv_dx / determinant, du_dx / determinant,  0.5};
    return transform_then(from_first_centre, inverse);
}

static bool step_transform(const Step *step, Transform *transform, Error *err)
{
    const Op *op = &step->op;
    if (op_has(op, TRAIT_KEEPS_GEOMETRY) || op_has(op, TRAIT_SOURCE))
        *transform = transform_identity();
    else if (op->kind == OP_REORIENT)
        *transform = reorient_transform(op);
    else if (op->kind == OP_CANVAS)
        *transform = (Transform){.a = 1, .c = op->canvas.x, .e = 1, .f = op->canvas.y};
    else if (op->kind == OP_RESAMPLE)
        *transform = resample_transform(&step->x, &step->y);
    else if (op->kind == OP_WARP)
        *transform = warp_transform(&op->warp);
    else
        return error_set(err, ERR_FATAL, "the %s op does not say how it moves points",
                         op_name(op->kind));
    return true;
}

bool planner_transform(const Planner *planner, Transform *transform)
{
    *transform = transform_identity();
    for (int i = 0; i < planner->step_count; i++) {
        const Step *step = &planner->steps[i];
        Transform next = {0};
        if (step->undoes_orientation)
            continue;
        if (!step_transform(step, &next, planner->err))
            return false;
        *transform = transform_then(*transform, next);
    }
    return true;
}
