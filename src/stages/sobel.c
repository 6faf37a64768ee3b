#include "planner/planner.h"
#include "stages/stage.h"

static bool plan_sobel(const void *args, Planner *planner)
{
    (void)args;
    if (!planner_convert(planner, 1, false))
        return false;
    StencilOp *stencil = &planner_begin(planner, OP_STENCIL)->stencil;
    stencil->rule = STENCIL_GRADIENT;
    stencil->width = 3;
    stencil->height = 3;
    return planner_add(planner);
}

const Stage stage_sobel = {
    .name = "sobel",
    .summary = "find edges",
    .description = "Converts to gray, then gives the length of the gradient from OpenCV's 3x3 "
                   "Sobel filters, rounded and clipped at 255. Alpha stays.",
    .example = "sobel",
    .synonyms = "edge edges gradient canny",
    .plan = plan_sobel,
};
