/* The stages that map each level to another. Neighbours among them merge into one table. */
#include <math.h>

#include "planner/planner.h"
#include "stages/params.h"

enum { MID_GRAY = 128 };

typedef struct {
    double value;
} ToneArgs;

static const Param factor_params[] = {
    {.name = "f",
     .alias = "factor",
     .placeholder = "F",
     .type = &param_real,
     .at = offsetof(ToneArgs, value),
     .min = 0,
     .max = 100,
     .required = true,
     .help = "the factor, where 1 changes nothing"},
};

static bool plan_curve(Planner *planner, double (*curve)(int level, double value), double value)
{
    uint8_t levels[256];
    for (int level = 0; level < 256; level++)
        levels[level] = clamp_byte((int)floor(curve(level, value) + 0.5));
    return planner_table(planner, levels);
}

static double value_of(const void *args)
{
    return ((const ToneArgs *)args)->value;
}

static double inverted(int level, double white)
{
    return white - level;
}

static bool plan_invert(const void *args, Planner *planner)
{
    (void)args;
    return plan_curve(planner, inverted, 255);
}

const Stage stage_invert = {
    .name = "invert",
    .summary = "make a negative",
    .description = "Turns each level v into 255 - v. Alpha stays.",
    .example = "invert",
    .synonyms = "negate negative",
    .plan = plan_invert,
};

static double brightened(int level, double factor)
{
    return factor * level;
}

static bool plan_brightness(const void *args, Planner *planner)
{
    return plan_curve(planner, brightened, value_of(args));
}

const Stage stage_brightness = {
    .name = "brightness",
    .summary = "multiply the levels",
    .description = "Turns each level v into F * v. Alpha stays.",
    .example = "brightness:1.4",
    .synonyms = "brighten lighten darken exposure",
    STAGE_PARAMS(factor_params, ToneArgs),
    .plan = plan_brightness,
};

static double contrasted(int level, double factor)
{
    return MID_GRAY + factor * (level - MID_GRAY);
}

static bool plan_contrast(const void *args, Planner *planner)
{
    return plan_curve(planner, contrasted, value_of(args));
}

const Stage stage_contrast = {
    .name = "contrast",
    .summary = "multiply the distance from mid-gray",
    .description = "Turns each level v into 128 + F * (v - 128). Alpha stays.",
    .example = "contrast:1.6",
    STAGE_PARAMS(factor_params, ToneArgs),
    .plan = plan_contrast,
};

/* Each row sums to exactly 1, so that grays stay as they are. */
static bool plan_saturation(const void *args, Planner *planner)
{
    double factor = value_of(args);
    if (factor == 1 || colour_count(planner->shape.channels) == 1)
        return true;
    MatrixOp *matrix = &planner_begin(planner, OP_MATRIX)->matrix;
    for (int c = 0; c < 3; c++) {
        matrix->weights[c][c] = MATRIX_ONE;
        for (int k = 0; k < 3; k++) {
            int32_t share = (int32_t)lrint((1 - factor) * luma_weights[k]);
            matrix->weights[c][k] += share;
            matrix->weights[c][c] -= share;
        }
    }
    if (has_alpha(planner->shape.channels))
        matrix->weights[3][3] = MATRIX_ONE;
    return planner_add(planner);
}

const Stage stage_saturation = {
    .name = "saturation",
    .summary = "multiply the distance from gray",
    .description = "Moves each colour to F times its distance from its own luma, so 0 gives gray "
                   "in three channels. Gray pictures and alpha stay.",
    .example = "saturation:1.8",
    .synonyms = "saturate vibrance modulate",
    STAGE_PARAMS(factor_params, ToneArgs),
    .plan = plan_saturation,
};

static const Param gamma_params[] = {
    {.name = "g",
     .alias = "gamma",
     .placeholder = "G",
     .type = &param_real,
     .at = offsetof(ToneArgs, value),
     .min = 0.01,
     .max = 100,
     .required = true,
     .help = "above 1 lightens, and below 1 darkens"},
};

static double gamma_corrected(int level, double gamma)
{
    return 255 * pow(level / 255.0, 1 / gamma);
}

static bool plan_gamma(const void *args, Planner *planner)
{
    return plan_curve(planner, gamma_corrected, value_of(args));
}

const Stage stage_gamma = {
    .name = "gamma",
    .summary = "lighten or darken the middle tones",
    .description = "Raises each level, as a share of 255, to the power 1/G, so black and white "
                   "stay. So does alpha.",
    .example = "gamma:1.8",
    STAGE_PARAMS(gamma_params, ToneArgs),
    .plan = plan_gamma,
};
