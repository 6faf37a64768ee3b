/* The stages that resample. Their geometry follows Pillow's and torchvision's to the last bit. */
#include <math.h>

#include "planner/planner.h"
#include "stages/params.h"

typedef struct {
    Size size;
    int short_side;
    Filter filter;
    int enlarges;
} ResizeArgs;

static bool takes_nearest(const void *args)
{
    return ((const ResizeArgs *)args)->filter == FILTER_NEAREST;
}

static const char *const no_or_yes[] = {"no", "yes", NULL};

static int64_t round_side(double side)
{
    return llrint(fmax(side, 1));
}

static bool resize_to_width(Planner *planner, int width, Filter filter)
{
    Shape shape = planner->shape;
    int64_t height = round_side((double)shape.height / shape.width * width);
    return planner_resize(planner, width, height, filter);
}

static bool resize_to_height(Planner *planner, int height, Filter filter)
{
    Shape shape = planner->shape;
    int64_t width = round_side((double)shape.width / shape.height * height);
    return planner_resize(planner, width, height, filter);
}

static bool resize_to(Planner *planner, int width, int height, Filter filter)
{
    if (!height)
        return resize_to_width(planner, width, filter);
    if (!width)
        return resize_to_height(planner, height, filter);
    return planner_resize(planner, width, height, filter);
}

static double aspect(int width, int height)
{
    return (double)width / height;
}

static const Param resize_params[] = {SIZE_PARAM(ResizeArgs, param_scale, "the new size"),
                                      FILTER_PARAM(ResizeArgs)};

static bool plan_resize(const void *args, Planner *planner)
{
    const ResizeArgs *resize = args;
    Size size = resize->size;
    if (size.percent == 0)
        return resize_to(planner, size.width, size.height, resize->filter);
    int64_t width = round_side(planner->shape.width * size.percent / 100);
    int64_t height = round_side(planner->shape.height * size.percent / 100);
    return planner_resize(planner, width, height, resize->filter);
}

const Stage stage_resize = {
    .name = "resize",
    .summary = "scale to exactly this size",
    .description = "Scales as Pillow's resize does. WxH may stretch the picture; Wx, xH and N% "
                   "keep its shape.",
    .example = "resize:120x120",
    .synonyms = "scale resample shrink enlarge zoom stretch size",
    STAGE_PARAMS(resize_params, ResizeArgs),
    .plan = plan_resize,
    .only_moves_pixels = takes_nearest,
};

static const Param fit_params[] = {
    SIZE_PARAM(ResizeArgs, param_bounds, "the box"),
    FILTER_PARAM(ResizeArgs),
    {.name = "up",
     .placeholder = "no|yes",
     .type = &param_choice,
     .at = offsetof(ResizeArgs, enlarges),
     .choices = no_or_yes,
     .keyed = true,
     .fallback = "no",
     .help = "whether to enlarge a smaller picture"},
};

static bool plan_fit(const void *args, Planner *planner)
{
    const ResizeArgs *fit = args;
    Shape shape = planner->shape;
    int width = fit->size.width;
    int height = fit->size.height;
    bool is_inside = (!width || shape.width <= width) && (!height || shape.height <= height);
    if (is_inside && !fit->enlarges)
        return true;
    if (width && height) {
        if (aspect(shape.width, shape.height) > aspect(width, height))
            height = 0;
        else if (aspect(shape.width, shape.height) < aspect(width, height))
            width = 0;
    }
    return resize_to(planner, width, height, fit->filter);
}

const Stage stage_fit = {
    .name = "fit",
    .summary = "shrink to fit inside a box",
    .description = "Scales to the largest size that keeps the picture's shape and fits the box, of "
                   "which one side may be left out. A picture that fits already is left as it is, "
                   "unless up=yes.",
    .example = "fit:120x120",
    .synonyms = "thumbnail thumb contain inside",
    STAGE_PARAMS(fit_params, ResizeArgs),
    .plan = plan_fit,
    .only_moves_pixels = takes_nearest,
};

static const Param short_params[] = {
    {.name = "n",
     .alias = "size",
     .placeholder = "N",
     .type = &param_integer,
     .at = offsetof(ResizeArgs, short_side),
     .min = 1,
     .max = MAX_SIDE,
     .required = true,
     .help = "the short side in pixels"},
    FILTER_PARAM(ResizeArgs),
};

static bool plan_short(const void *args, Planner *planner)
{
    const ResizeArgs *resize = args;
    Shape shape = planner->shape;
    int64_t side = resize->short_side;
    int shorter = min_int(shape.width, shape.height);
    return planner_resize(planner, side * shape.width / shorter, side * shape.height / shorter,
                          resize->filter);
}

const Stage stage_short = {
    .name = "short",
    .summary = "scale the short side to N",
    .description = "Scales, up or down, so that the short side is N, and rounds the long side "
                   "down. With bilinear it equals torchvision's Resize(N) on a Pillow image.",
    .example = "short:96,bilinear",
    .synonyms = "smallest",
    STAGE_PARAMS(short_params, ResizeArgs),
    .plan = plan_short,
    .only_moves_pixels = takes_nearest,
};
