#include "planner/planner.h"
#include "stages/params.h"
#include "stages/setup.h"

/* A method's name is parsed as a number above the highest level, 255. */
enum { LEVEL_OTSU = 256, LEVEL_ADAPTIVE };

typedef struct {
    int level, size, offset;
} ThresholdArgs;

static const char *const method_names[] = {"otsu", "adaptive", NULL};

static const Param threshold_params[] = {
    {.name = "n",
     .alias = "level",
     .placeholder = "N|otsu|adaptive",
     .type = &param_integer,
     .at = offsetof(ThresholdArgs, level),
     .min = 0,
     .max = 255,
     .choices = method_names,
     .required = true,
     .help = "the level, or how to find it"},
    {.name = "size",
     .placeholder = "N",
     .type = &param_odd,
     .at = offsetof(ThresholdArgs, size),
     .min = 3,
     .max = MAX_FILTER_SIZE,
     .keyed = true,
     .fallback = "31",
     .help = "for adaptive, the square's side in pixels"},
    {.name = "offset",
     .placeholder = "N",
     .type = &param_integer,
     .at = offsetof(ThresholdArgs, offset),
     .min = -255,
     .max = 255,
     .keyed = true,
     .fallback = "10",
     .help = "for adaptive, how far below the mean the level is"},
};

static bool prepare_threshold(void *args, Setup *setup, Error *err)
{
    const ThresholdArgs *threshold = args;
    const char *key = setup_given(setup, "size") ? "size" : "offset";
    if (threshold->level == LEVEL_ADAPTIVE || !setup_given(setup, key))
        return true;
    error_set(err, ERR_USAGE, "%s only goes with threshold:adaptive", key);
    return setup_blame(setup, key);
}

static bool plan_fixed(Planner *planner, int threshold)
{
    uint8_t levels[256];
    for (int level = 0; level < 256; level++)
        levels[level] = level > threshold ? 255 : 0;
    return planner_table(planner, levels);
}

static bool plan_otsu(Planner *planner)
{
    planner_begin(planner, OP_LEVELS)->levels.rule = LEVELS_OTSU;
    return planner_add(planner);
}

static bool plan_adaptive(Planner *planner, const ThresholdArgs *threshold)
{
    BoxOp *box = &planner_begin(planner, OP_BOX)->box;
    box->size_x = threshold->size;
    box->size_y = threshold->size;
    box->border = BORDER_REFLECT;
    box->thresholds = true;
    box->offset = threshold->offset;
    return planner_add(planner);
}

static bool plan_threshold(const void *args, Planner *planner)
{
    const ThresholdArgs *threshold = args;
    if (!planner_convert(planner, 1, false))
        return false;
    if (threshold->level == LEVEL_OTSU)
        return plan_otsu(planner);
    if (threshold->level == LEVEL_ADAPTIVE)
        return plan_adaptive(planner, threshold);
    return plan_fixed(planner, threshold->level);
}

const Stage stage_threshold = {
    .name = "threshold",
    .summary = "make black and white",
    .description = "Converts to gray, then gives 255 above the level and 0 elsewhere, as OpenCV's "
                   "threshold does. With otsu, the level is the one that best splits the "
                   "histogram. With adaptive, it is the mean of the square around each pixel less "
                   "the offset, which suits unevenly lit scans. Alpha stays.",
    .example = "threshold:otsu",
    .synonyms = "binarize binarise binary otsu bilevel",
    STAGE_PARAMS(threshold_params, ThresholdArgs),
    .prepare = prepare_threshold,
    .plan = plan_threshold,
};
