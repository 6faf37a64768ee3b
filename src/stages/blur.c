/* The Gaussian blur and the box blur. */
#include <string.h>

#include "core/text.h"
#include "planner/planner.h"
#include "stages/gaussian.h"
#include "stages/params.h"
#include "stages/setup.h"

typedef enum { AXES_BOTH, AXES_X, AXES_Y } Axes;

typedef struct {
    int size;
    double sigma;
    Axes axes;
    Border border;
    SeparableOp filter;
} BlurArgs;

static const char *const axes_names[] = {"xy", "x", "y", NULL};
static const char *const border_names[] = {"reflect", "clamp", NULL};

#define AXIS_PARAM                                                                                 \
    {                                                                                              \
        .name = "axis", .placeholder = "xy|x|y", .type = &param_choice,                            \
        .at = offsetof(BlurArgs, axes), .choices = axes_names, .keyed = true, .fallback = "xy",    \
        .help = "the directions to blur in"                                                        \
    }
#define BORDER_PARAM                                                                               \
    {                                                                                              \
        .name = "border", .placeholder = "reflect|clamp", .type = &param_choice,                   \
        .at = offsetof(BlurArgs, border), .choices = border_names, .keyed = true,                  \
        .fallback = "reflect",                                                                     \
        .help = "whether the picture is mirrored at its edge or the edge repeats"                  \
    }

/* Other tools take a radius or a sigma where this takes a size, so blur:2 is a common slip. */
static bool parse_blur_size(const Param *param, const char *text, void *value, Error *err)
{
    if (param_odd.parse(param, text, value, err))
        return true;
    const char *at = text;
    double sigma = 0;
    if (read_number(&at, &sigma) && *at == '\0' && sigma > 0 && sigma <= MAX_DERIVING_SIGMA)
        error_hint(err, "for a spread of %g pixels, write blur:sigma=%g", sigma, sigma);
    return false;
}

static void describe_blur_size(const Param *param, char *text)
{
    param_odd.describe(param, text);
}

static const ParamType param_blur_size = {parse_blur_size, describe_blur_size, sizeof(int)};

static const Param blur_params[] = {
    {.name = "size",
     .placeholder = "SIZE",
     .type = &param_blur_size,
     .at = offsetof(BlurArgs, size),
     .min = 1,
     .max = MAX_FILTER_SIZE,
     .help = "the kernel's width in pixels (about 6 sigmas if left out)"},
    {.name = "sigma",
     .placeholder = "SIGMA",
     .type = &param_real,
     .at = offsetof(BlurArgs, sigma),
     .min = 0,
     .max = 1000,
     .help = "the spread in pixels (from the size if 0 or left out)"},
    AXIS_PARAM,
    BORDER_PARAM,
};

static bool prepare_blur(void *args, Setup *setup, Error *err)
{
    BlurArgs *blur = args;
    if (!blur->size && blur->sigma == 0)
        return error_set(err, ERR_USAGE, "needs a size or a sigma, as in blur:5 or blur:sigma=2");
    int size = blur->size ? blur->size : gaussian_size(blur->sigma);
    if (size > MAX_FILTER_SIZE) {
        error_set(err, ERR_USAGE,
                  "sigma %g needs a size of %d, and the limit is %d; use %d or less", blur->sigma,
                  size, MAX_FILTER_SIZE, MAX_DERIVING_SIGMA);
        return setup_blame(setup, "sigma");
    }
    gaussian_taps(&blur->filter, size, blur->sigma);
    blur->filter.along_x = blur->axes != AXES_Y;
    blur->filter.along_y = blur->axes != AXES_X;
    blur->filter.border = blur->border;
    return true;
}

static bool plan_blur(const void *args, Planner *planner)
{
    const BlurArgs *blur = args;
    if (blur->filter.size == 1)
        return true;
    memcpy(&planner_begin(planner, OP_SEPARABLE)->separable, &blur->filter, sizeof blur->filter);
    return planner_add(planner);
}

const Stage stage_blur = {
    .name = "blur",
    .summary = "Gaussian blur",
    .description = "Blurs as OpenCV's GaussianBlur does. Give the size, the sigma or both: either "
                   "derives the other, as in blur:5 or blur:sigma=3.",
    .example = "blur:9,2",
    .synonyms = "gaussian gauss gaussblur gaussianblur gaussian-blur gblur smooth soften",
    STAGE_PARAMS(blur_params, BlurArgs),
    .prepare = prepare_blur,
    .plan = plan_blur,
};

static const Param box_params[] = {
    {.name = "size",
     .placeholder = "SIZE",
     .type = &param_odd,
     .at = offsetof(BlurArgs, size),
     .min = 1,
     .max = MAX_FILTER_SIZE,
     .required = true,
     .help = "the square's side in pixels"},
    AXIS_PARAM,
    BORDER_PARAM,
};

static bool plan_box(const void *args, Planner *planner)
{
    const BlurArgs *blur = args;
    if (blur->size == 1)
        return true;
    BoxOp *box = &planner_begin(planner, OP_BOX)->box;
    box->size_x = blur->axes == AXES_Y ? 1 : blur->size;
    box->size_y = blur->axes == AXES_X ? 1 : blur->size;
    box->border = blur->border;
    return planner_add(planner);
}

const Stage stage_box = {
    .name = "box",
    .summary = "mean of a square",
    .description = "Replaces each pixel by the mean of the square around it, within 1 of OpenCV's "
                   "blur. A large square costs no more than a small one.",
    .example = "box:15,axis=x",
    .synonyms = "mean average boxblur",
    STAGE_PARAMS(box_params, BlurArgs),
    .plan = plan_box,
};
