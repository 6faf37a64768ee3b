/* The stages that turn and mirror. */
#include <math.h>

#include "planner/warp.h"
#include "stages/params.h"

typedef struct {
    double degrees;
    Colour fill;
} RotateArgs;

static const Param rotate_params[] = {
    {.name = "degrees",
     .alias = "angle",
     .placeholder = "DEGREES",
     .type = &param_real,
     .at = offsetof(RotateArgs, degrees),
     .min = -3600,
     .max = 3600,
     .required = true,
     .help = "the angle, clockwise"},
    COLOUR_PARAM(RotateArgs, fill, "the colour of the new corners"),
};

static int grown_side(int along, int across, double cosine, double sine)
{
    const double rounding_noise = 1e-6;
    return (int)ceil(along * fabs(cosine) + across * fabs(sine) - rounding_noise);
}

static bool plan_warp(Planner *planner, double radians, Colour colour)
{
    uint8_t fill[4];
    if (!planner_admit(planner, colour, fill))
        return false;
    double cosine = cos(radians);
    double sine = sin(radians);
    Shape in = planner->shape;
    Shape out = {grown_side(in.width, in.height, cosine, sine),
                 grown_side(in.height, in.width, cosine, sine), in.channels};
    return planner_rotate(planner, radians, out, fill);
}

static bool is_quarter_turns(const void *args)
{
    return fmod(((const RotateArgs *)args)->degrees, 90) == 0;
}

static bool plan_rotate(const void *args, Planner *planner)
{
    static const ReorientOp quarter_turns[4] = {
        [1] = {.transpose = true, .mirror_y = true},
        [2] = {.mirror_x = true, .mirror_y = true},
        [3] = {.transpose = true, .mirror_x = true},
    };
    const RotateArgs *rotate = args;
    double degrees = remainder(rotate->degrees, 360);
    if (is_quarter_turns(rotate))
        return planner_reorient(planner, quarter_turns[((int)degrees + 360) / 90 % 4]);
    return plan_warp(planner, degrees * M_PI / 180, rotate->fill);
}

const Stage stage_rotate = {
    .name = "rotate",
    .summary = "turn clockwise",
    .description =
        "Turns the picture about its centre. Right angles only move pixels. Other "
        "angles interpolate bilinearly, on a canvas that grows to hold the whole picture.",
    .example = "rotate:12,transparent",
    .synonyms = "turn rotation",
    STAGE_PARAMS(rotate_params, RotateArgs),
    .plan = plan_rotate,
    .only_moves_pixels = is_quarter_turns,
};

static bool plan_flip(const void *args, Planner *planner)
{
    (void)args;
    return planner_reorient(planner, (ReorientOp){.mirror_y = true});
}

const Stage stage_flip = {
    .name = "flip",
    .summary = "mirror top to bottom",
    .description = "Reverses the order of the rows.",
    .example = "flip",
    .synonyms = "vflip flipv flipud",
    .plan = plan_flip,
    .only_moves_pixels = stage_always,
};

static bool plan_flop(const void *args, Planner *planner)
{
    (void)args;
    return planner_reorient(planner, (ReorientOp){.mirror_x = true});
}

const Stage stage_flop = {
    .name = "flop",
    .summary = "mirror left to right",
    .description = "Reverses the order of the columns.",
    .example = "flop",
    .synonyms = "mirror hflip fliph fliplr",
    .plan = plan_flop,
    .only_moves_pixels = stage_always,
};

static bool plan_transpose(const void *args, Planner *planner)
{
    (void)args;
    return planner_reorient(planner, (ReorientOp){.transpose = true});
}

const Stage stage_transpose = {
    .name = "transpose",
    .summary = "swap rows and columns",
    .description = "Mirrors about the diagonal that starts at the top left corner.",
    .example = "transpose",
    .plan = plan_transpose,
    .only_moves_pixels = stage_always,
};
