#include <math.h>
#include <string.h>

#include "ops/filters.h"
#include "planner/planner.h"
#include "stages/gaussian.h"
#include "stages/params.h"

typedef struct {
    double amount, sigma;
    SeparableOp filter;
} SharpenArgs;

static const Param sharpen_params[] = {
    {.name = "amount",
     .placeholder = "AMOUNT",
     .type = &param_real,
     .at = offsetof(SharpenArgs, amount),
     .min = 0,
     .max = 100,
     .fallback = "1",
     .help = "how much of the detail to add again"},
    {.name = "sigma",
     .placeholder = "SIGMA",
     .type = &param_real,
     .at = offsetof(SharpenArgs, sigma),
     .min = 0.1,
     .max = MAX_DERIVING_SIGMA,
     .fallback = "1",
     .help = "the size of that detail in pixels"},
};

static bool prepare_sharpen(void *args, Setup *setup, Error *err)
{
    (void)setup;
    (void)err;
    SharpenArgs *sharpen = args;
    gaussian_taps(&sharpen->filter, gaussian_size(sharpen->sigma), sharpen->sigma);
    sharpen->filter.along_x = true;
    sharpen->filter.along_y = true;
    sharpen->filter.border = BORDER_REFLECT;
    sharpen->filter.sharpen = (int32_t)lrint(ldexp(sharpen->amount, SHARPEN_SHIFT));
    return true;
}

static bool plan_sharpen(const void *args, Planner *planner)
{
    const SeparableOp *filter = &((const SharpenArgs *)args)->filter;
    if (filter->size == 1 || filter->sharpen == 0)
        return true;
    memcpy(&planner_begin(planner, OP_SEPARABLE)->separable, filter, sizeof *filter);
    return planner_add(planner);
}

const Stage stage_sharpen = {
    .name = "sharpen",
    .summary = "unsharp mask",
    .description = "Adds AMOUNT times the difference between the picture and its Gaussian blur. "
                   "About 0.5 suits a picture that has just been shrunk. Alpha stays.",
    .example = "sharpen:1.5",
    .synonyms = "unsharp unsharpmask usm",
    STAGE_PARAMS(sharpen_params, SharpenArgs),
    .prepare = prepare_sharpen,
    .plan = plan_sharpen,
};
