#include "planner/planner.h"
#include "stages/params.h"

typedef struct {
    int map;
} ColormapArgs;

/* Evenly spaced colours, with straight lines between them. */
typedef struct {
    int count;
    uint8_t stops[5][3];
} Ramp;

static const char *const map_names[] = {"heat", "hue", NULL};

static const Ramp ramps[] = {
    {4, {{0, 0, 0}, {255, 0, 0}, {255, 255, 0}, {255, 255, 255}}},
    {5, {{0, 0, 255}, {0, 255, 255}, {0, 255, 0}, {255, 255, 0}, {255, 0, 0}}},
};

static const Param colormap_params[] = {
    {.name = "name",
     .placeholder = "NAME",
     .type = &param_choice,
     .at = offsetof(ColormapArgs, map),
     .choices = map_names,
     .fallback = "heat",
     .help = "the colours to use"},
};

static uint8_t ramp_sample(const Ramp *ramp, int level, int channel)
{
    int position = level * (ramp->count - 1);
    int stop = min_int(position / 255, ramp->count - 2);
    int past = position - stop * 255;
    int mixed = ramp->stops[stop][channel] * (255 - past) + ramp->stops[stop + 1][channel] * past;
    return (uint8_t)((mixed + 127) / 255);
}

static bool plan_colormap(const void *args, Planner *planner)
{
    const Ramp *ramp = &ramps[((const ColormapArgs *)args)->map];
    if (!planner_convert(planner, 1, false))
        return false;
    planner_assume_srgb(planner);
    Op *op = planner_begin(planner, OP_TABLE);
    op->out.channels += 2;
    for (int c = 0; c < 3; c++)
        for (int level = 0; level < 256; level++)
            op->table.levels[c][level] = ramp_sample(ramp, level, c);
    return planner_add(planner);
}

const Stage stage_colormap = {
    .name = "colormap",
    .summary = "show levels in false colour",
    .description = "Converts to gray, then gives each level a colour. From dark to light, heat "
                   "runs through black, red, yellow and white, and hue through blue, cyan, green, "
                   "yellow and red. Alpha stays.",
    .example = "colormap:heat",
    .synonyms = "falsecolor falsecolour heatmap palette lut",
    STAGE_PARAMS(colormap_params, ColormapArgs),
    .draws = true,
    .plan = plan_colormap,
};
