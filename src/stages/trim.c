#include "cpu/analysis/content.h"
#include "planner/planner.h"
#include "stages/finding.h"
#include "stages/params.h"

typedef struct {
    int tolerance;
} TrimArgs;

static const Param trim_params[] = {
    {.name = "tolerance",
     .alias = "fuzz",
     .placeholder = "TOLERANCE",
     .type = &param_integer,
     .at = offsetof(TrimArgs, tolerance),
     .min = 0,
     .max = 255,
     .fallback = "12",
     .help = "how many levels the border may differ from the background"},
};

static bool analyse_trim(const void *args, const Image *picture, Finding *finding, Error *err)
{
    (void)err;
    finding->content = find_content(picture, ((const TrimArgs *)args)->tolerance);
    return true;
}

static bool plan_trim(const void *args, Planner *planner)
{
    (void)args;
    return planner_crop(planner, planner->finding->content);
}

const Stage stage_trim = {
    .name = "trim",
    .summary = "cut off a plain border",
    .description =
        "Cuts off the border that is within TOLERANCE of the background in every channel. The "
        "background is the median of the corners that are alike, or transparent. Lone pixels and "
        "faint specks, such as JPEG noise, do not hold an edge unless TOLERANCE is 0; thin lines "
        "and shadows do. A blank picture stays whole.",
    .example = "trim",
    .synonyms = "autocrop auto-crop autotrim find_trim",
    STAGE_PARAMS(trim_params, TrimArgs),
    .takes_indices = true,
    .analyse = analyse_trim,
    .plan = plan_trim,
};
