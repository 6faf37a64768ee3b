#include "planner/warp.h"

#include <math.h>
#include <string.h>

#include "ops/warp.h"

/* Where output (0, 0) reads on one axis, so that the centres meet. Half a step of the fraction is
 * added, which makes its truncation round. */
static int64_t warp_origin(int input_side, Shape out, int64_t per_x, int64_t per_y)
{
    int64_t twice = ((int64_t)(input_side - 1) << WARP_SHIFT) - (out.width - 1) * per_x -
                    (out.height - 1) * per_y;
    return twice / 2 + (1 << (WARP_SHIFT - WARP_FRACTION_BITS - 1));
}

bool planner_rotate(Planner *planner, double radians, Shape out, const uint8_t fill[4])
{
    Op *op = planner_begin(planner, OP_WARP);
    op->out = out;
    WarpOp *warp = &op->warp;
    warp->du_dx = llrint(ldexp(cos(radians), WARP_SHIFT));
    warp->du_dy = llrint(ldexp(sin(radians), WARP_SHIFT));
    warp->dv_dx = -warp->du_dy;
    warp->dv_dy = warp->du_dx;
    warp->u0 = warp_origin(op->in.width, op->out, warp->du_dx, warp->du_dy);
    warp->v0 = warp_origin(op->in.height, op->out, warp->dv_dx, warp->dv_dy);
    memcpy(warp->fill, fill, sizeof warp->fill);
    return planner_add(planner);
}
