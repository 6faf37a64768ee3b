#include "planner/planner.h"
#include "stages/params.h"

typedef struct {
    int size;
} MedianArgs;

static const Param median_params[] = {
    {.name = "size",
     .placeholder = "SIZE",
     .type = &param_odd,
     .at = offsetof(MedianArgs, size),
     .min = 3,
     .max = MAX_MEDIAN_SIZE,
     .required = true,
     .help = "the square's side in pixels"},
};

static bool plan_median(const void *args, Planner *planner)
{
    const MedianArgs *median = args;
    Op *op = planner_begin(planner, OP_MEDIAN);
    op->median.size = median->size;
    return planner_add(planner);
}

const Stage stage_median = {
    .name = "median",
    .summary = "remove specks and keep edges",
    .description = "Replaces each sample by the median of the square around it, as OpenCV's "
                   "medianBlur does. Beyond the border, the edge is repeated.",
    .example = "median:7",
    .synonyms = "denoise despeckle",
    STAGE_PARAMS(median_params, MedianArgs),
    .plan = plan_median,
};
