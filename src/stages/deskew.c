#include <math.h>
#include <stdlib.h>

#include "cpu/analysis/skew.h"
#include "planner/warp.h"
#include "stages/finding.h"
#include "stages/params.h"

_Static_assert((int)SKEW_BYTES <= (int)ANALYSIS_BYTES, "the budget counts ANALYSIS_BYTES");

typedef struct {
    double degrees;
} DeskewArgs;

/* Turning blurs a page a little, which a smaller slope is not worth. The slope is measured about
 * this closely, too. */
static const double LEVEL_DEGREES = 0.1;

/* Lines stand out only against slopes that are far from theirs, so the search is never narrower. */
static const double LEAST_SEARCH_DEGREES = 10;

static const Param deskew_params[] = {
    {.name = "degrees",
     .alias = "angle",
     .placeholder = "DEGREES",
     .type = &param_real,
     .at = offsetof(DeskewArgs, degrees),
     .min = 0.5,
     .max = 45,
     .fallback = "10",
     .help = "the most that it turns a page, either way"},
};

static int slope_of(double degrees)
{
    return (int)lrint(tan(degrees * M_PI / 180) * SLOPE_ONE);
}

/* The search passes the limit, so that steeper lines are not mistaken for some at the limit. */
static bool analyse_deskew(const void *args, const Image *picture, Finding *finding, Error *err)
{
    const double limit = ((const DeskewArgs *)args)->degrees;
    int32_t slope = 0;
    if (!find_slope(picture, slope_of(fmax(limit, LEAST_SEARCH_DEGREES) + 1), &slope, err))
        return false;
    if (abs(slope) > slope_of(LEVEL_DEGREES) && abs(slope) <= slope_of(limit + LEVEL_DEGREES)) {
        finding->slope = slope;
        find_paper(picture, finding->paper);
    }
    return true;
}

static bool plan_deskew(const void *args, Planner *planner)
{
    (void)args;
    const Finding *finding = planner->finding;
    return finding->slope == 0 || planner_rotate(planner, atan2(-finding->slope, SLOPE_ONE),
                                                 planner->shape, finding->paper);
}

const Stage stage_deskew = {
    .name = "deskew",
    .summary = "turn a scanned page level",
    .description =
        "Finds the slope of the lines of text, and turns the page about its centre until they are "
        "level, within 0.2 degrees. The page keeps its size, and the corners get its median "
        "colour. A page that is level within 0.1 degrees, is steeper than DEGREES, or has no lines "
        "is left as it is. The lines have to run across the page, so turn a sideways one first.",
    .example = "deskew",
    .synonyms = "straighten unskew skew",
    STAGE_PARAMS(deskew_params, DeskewArgs),
    .analyse = analyse_deskew,
    .plan = plan_deskew,
};
