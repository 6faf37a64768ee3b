#include <math.h>

#include "planner/planner.h"
#include "stages/params.h"

enum { MILLIONTHS_IN_A_PERCENT = 10000 };

typedef struct {
    double percent;
} NormalizeArgs;

static const Param normalize_params[] = {
    {.name = "percent",
     .placeholder = "PERCENT",
     .type = &param_percent,
     .at = offsetof(NormalizeArgs, percent),
     .min = 0,
     .max = 49.9,
     .fallback = "0",
     .help = "the share of the samples to give up at each end"},
};

static bool plan_normalize(const void *args, Planner *planner)
{
    const NormalizeArgs *normalize = args;
    LevelsOp *levels = &planner_begin(planner, OP_LEVELS)->levels;
    levels->rule = LEVELS_STRETCH;
    levels->cut_per_million = (uint32_t)lrint(normalize->percent * MILLIONTHS_IN_A_PERCENT);
    return planner_add(planner);
}

const Stage stage_normalize = {
    .name = "normalize",
    .summary = "stretch the levels to the full range",
    .description = "Stretches the levels so that the darkest sample is 0 and the lightest 255. "
                   "All colours are stretched alike, so hues keep. Transparent pixels do not "
                   "count, and a picture of one level is left as it is.",
    .example = "normalize:5",
    .synonyms = "autocontrast autolevel auto-level levels contrast-stretch equalize",
    STAGE_PARAMS(normalize_params, NormalizeArgs),
    .plan = plan_normalize,
};
