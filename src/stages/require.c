#include "planner/planner.h"
#include "stages/params.h"

typedef struct {
    Size least;
    double ratio; /* 0 allows any */
} RequireArgs;

static const Param require_params[] = {
    {.name = "size",
     .placeholder = "WxH",
     .type = &param_bounds,
     .at = offsetof(RequireArgs, least),
     .help = "the least width and height"},
    {.name = "ratio",
     .placeholder = "R",
     .type = &param_ratio,
     .at = offsetof(RequireArgs, ratio),
     .min = 1,
     .max = MAX_SIDE,
     .keyed = true,
     .help = "the most that the long side may be, in short sides"},
};

static bool prepare_require(void *args, Setup *setup, Error *err)
{
    (void)setup;
    const RequireArgs *require = args;
    if (require->least.width || require->least.height || require->ratio > 0)
        return true;
    return error_set(err, ERR_USAGE,
                     "needs a size or a ratio, as in require:200x200 or require:ratio=3");
}

static bool plan_require(const void *args, Planner *planner)
{
    const RequireArgs *require = args;
    const int width = planner->shape.width, height = planner->shape.height;
    if (width < require->least.width)
        return error_set(planner->err, ERR_REJECTED, "%dx%d is narrower than %d", width, height,
                         require->least.width);
    if (height < require->least.height)
        return error_set(planner->err, ERR_REJECTED, "%dx%d is lower than %d", width, height,
                         require->least.height);
    double ratio = (double)max_int(width, height) / min_int(width, height);
    if (require->ratio > 0 && ratio > require->ratio)
        return error_set(planner->err, ERR_REJECTED, "%dx%d has a ratio of more than %g", width,
                         height, require->ratio);
    return true;
}

const Stage stage_require = {
    .name = "require",
    .summary = "reject pictures that are too small or too long",
    .description =
        "Rejects a picture that is narrower than W, lower than H, or whose long side is more than "
        "R times its short one. Nothing is written, replaced or deleted for it. The summary counts "
        "it, its status in the log is rejected, and the exit status stays 0. It is not decoded, "
        "unless trim or deskew comes before.",
    .example = "require:100x100,ratio=3",
    .synonyms = "filter reject min minsize min-size",
    STAGE_PARAMS(require_params, RequireArgs),
    .prepare = prepare_require,
    .plan = plan_require,
    .only_moves_pixels = stage_always,
};
