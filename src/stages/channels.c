/* The stages that choose a picture's channels. */
#include "planner/planner.h"
#include "stages/params.h"
#include "stages/setup.h"

static bool plan_copy(const void *args, Planner *planner)
{
    (void)args;
    (void)planner;
    return true;
}

const Stage stage_copy = {
    .name = "copy",
    .summary = "change nothing: only convert or re-encode",
    .description = "Leaves the pixels as they are, for a run that only changes the format, the "
                   "quality or the metadata. The picture is still turned upright.",
    .example = "copy",
    .synonyms = "convert none noop identity strip auto-orient autorot",
    .plan = plan_copy,
    .only_moves_pixels = stage_always,
};

static bool plan_gray(const void *args, Planner *planner)
{
    (void)args;
    return planner_convert(planner, 1, false);
}

const Stage stage_gray = {
    .name = "gray",
    .aliases = "grey grayscale greyscale",
    .summary = "convert to one colour channel",
    .description = "Takes the luma, 0.299 R + 0.587 G + 0.114 B, as Pillow's convert does. Alpha "
                   "stays. As the first stage it takes a JPEG's luma as stored, which is faster "
                   "and can differ by a few levels, unless --exact is given.",
    .example = "gray",
    .synonyms = "mono monochrome bw luma desaturate",
    .plan = plan_gray,
};

static bool plan_rgb(const void *args, Planner *planner)
{
    (void)args;
    return planner_convert(planner, 3, false);
}

const Stage stage_rgb = {
    .name = "rgb",
    .summary = "convert to three colour channels",
    .description = "Repeats gray as red, green and blue, so that every picture of a set has the "
                   "same channels. Alpha stays; flatten removes it.",
    .example = "rgb",
    .synonyms = "color colour truecolor",
    .plan = plan_rgb,
};

typedef struct {
    Colour background;
} FlattenArgs;

static const Param flatten_params[] = {
    COLOUR_PARAM(FlattenArgs, background, "the background, which must be opaque"),
};

static bool prepare_flatten(void *args, Setup *setup, Error *err)
{
    const FlattenArgs *flatten = args;
    if (flatten->background.alpha == 255)
        return true;
    error_set(err, ERR_USAGE, "color must be opaque, since the result has no alpha");
    return setup_blame(setup, "color");
}

static bool plan_flatten(const void *args, Planner *planner)
{
    const FlattenArgs *flatten = args;
    return planner_flatten(planner, flatten->background);
}

const Stage stage_flatten = {
    .name = "flatten",
    .summary = "remove alpha, over a colour",
    .description = "Lays the picture on a plain background and drops its alpha. A picture without "
                   "alpha is left as it is. JPEG output is flattened on white without being asked.",
    .example = "flatten:navy",
    .synonyms = "background matte opaque",
    STAGE_PARAMS(flatten_params, FlattenArgs),
    .prepare = prepare_flatten,
    .plan = plan_flatten,
};
