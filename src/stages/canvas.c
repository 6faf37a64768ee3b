/* The stages that change the picture's size without scaling it. */
#include <math.h>
#include <string.h>

#include "planner/planner.h"
#include "stages/gravity.h"
#include "stages/params.h"
#include "stages/setup.h"

typedef struct {
    Size size;
    double ratio; /* 0 if the size is given */
    Gravity gravity;
    Colour fill;
    int label;
    bool uses_label; /* and not `fill` */
} CanvasArgs;

static const Param crop_params[] = {
    {.name = "size",
     .placeholder = "WxH[+X+Y]",
     .type = &param_region,
     .at = offsetof(CanvasArgs, size),
     .help = "the part to keep, and where its top left corner is"},
    {.name = "ratio",
     .alias = "aspect",
     .placeholder = "W:H",
     .type = &param_ratio,
     .at = offsetof(CanvasArgs, ratio),
     .min = 0.001,
     .max = 1000,
     .keyed = true,
     .help = "the shape to keep, in place of a size"},
    GRAVITY_PARAM(CanvasArgs, param_focus, "where to cut it from"),
};

static bool prepare_crop(void *args, Setup *setup, Error *err)
{
    const CanvasArgs *crop = args;
    bool has_size = setup_given(setup, "size");
    if (has_size == setup_given(setup, "ratio")) {
        error_set(err, ERR_USAGE,
                  "needs either a size or a ratio, as in crop:120x80 or crop:ratio=16:9");
        return setup_blame(setup, "ratio");
    }
    if (has_size && crop->size.x >= 0 && setup_given(setup, "gravity")) {
        error_set(err, ERR_USAGE, "gravity does not go with +X+Y, which gives the place already");
        return setup_blame(setup, "gravity");
    }
    return true;
}

static Size largest_of_ratio(Shape shape, double ratio)
{
    return (Size){.width = (int)lrint(fmax(fmin(shape.height * ratio, shape.width), 1)),
                  .height = (int)lrint(fmax(fmin(shape.width / ratio, shape.height), 1)),
                  .x = -1,
                  .y = -1};
}

/* A tie goes to the even number, as in torchvision. */
static int crop_start(double share, int length, int side)
{
    return (int)lrint(gravity_start(share, length, side));
}

static bool refuse_crop(Planner *planner, Size size)
{
    Shape shape = planner->shape;
    if (size.x < 0)
        return error_set(planner->err, ERR_INPUT, "%dx%d does not fit in the %dx%d picture",
                         size.width, size.height, shape.width, shape.height);
    return error_set(planner->err, ERR_INPUT, "%dx%d+%d+%d does not fit in the %dx%d picture",
                     size.width, size.height, size.x, size.y, shape.width, shape.height);
}

static bool plan_crop(const void *args, Planner *planner)
{
    const CanvasArgs *crop = args;
    Shape shape = planner->shape;
    Size size = crop->ratio > 0 ? largest_of_ratio(shape, crop->ratio) : crop->size;
    int excess_x = shape.width - size.width;
    int excess_y = shape.height - size.height;
    if (excess_x < max_int(size.x, 0) || excess_y < max_int(size.y, 0))
        return refuse_crop(planner, size);
    int x = size.x < 0 ? crop_start(crop->gravity.x, size.width, shape.width) : size.x;
    int y = size.y < 0 ? crop_start(crop->gravity.y, size.height, shape.height) : size.y;
    return planner_crop(planner, (Rect){x, y, size.width, size.height});
}

const Stage stage_crop = {
    .name = "crop",
    .summary = "cut out a rectangle",
    .description =
        "Keeps a rectangle of this size, or the largest of this ratio. It is taken from the "
        "centre, as torchvision's CenterCrop does; from the side that the gravity names, or round "
        "its focus; or from X pixels right of and Y below the top left corner. A picture that it "
        "does not fit in fails; pad before it to prevent that.",
    .example = "crop:120x80+60+20",
    .synonyms = "cut extract centercrop center-crop",
    STAGE_PARAMS(crop_params, CanvasArgs),
    .prepare = prepare_crop,
    .plan = plan_crop,
    .only_moves_pixels = stage_always,
};

static const Param pad_params[] = {
    SIZE_PARAM(CanvasArgs, param_size, "the canvas's least size"),
    COLOUR_PARAM(CanvasArgs, fill, "the canvas's colour"),
    GRAVITY_PARAM(CanvasArgs, param_gravity, "where on the canvas the picture goes"),
    {.name = "label",
     .placeholder = "N",
     .type = &param_integer,
     .at = offsetof(CanvasArgs, label),
     .max = UINT16_MAX,
     .keyed = true,
     .fallback = "0",
     .help = "the canvas's value under --labels, in place of a colour"},
};

static bool prepare_pad(void *args, Setup *setup, Error *err)
{
    CanvasArgs *pad = args;
    pad->uses_label = setup->params->labels;
    const char *idle = pad->uses_label ? "color" : "label";
    if (!setup_given(setup, idle))
        return true;
    error_set(err, ERR_USAGE,
              pad->uses_label ? "labels have no colour; write label=N" : "label needs --labels");
    return setup_blame(setup, idle);
}

static bool pads_with_label(const void *args)
{
    return ((const CanvasArgs *)args)->uses_label;
}

/* Gives every sample of the pixel that value. */
static bool label_pixel(Planner *planner, int label, uint8_t pixel[4])
{
    if (label >> planner->label_depth)
        return error_set(planner->err, ERR_INPUT, "label=%d does not fit in the picture's %d bits",
                         label, planner->label_depth);
    for (int c = 0; c < planner->shape.channels; c++)
        pixel[c] = (uint8_t)(planner->label_depth == 16 && c % 2 == 0 ? label >> 8 : label);
    return true;
}

static bool find_fill(const CanvasArgs *pad, Planner *planner, uint8_t pixel[4])
{
    if (pad->uses_label)
        return label_pixel(planner, pad->label, pixel);
    if (!planner->palette)
        return planner_admit(planner, pad->fill, pixel);
    const uint8_t colour[4] = {pad->fill.red, pad->fill.green, pad->fill.blue, pad->fill.alpha};
    pixel[0] = (uint8_t)palette_find(planner->palette, colour);
    return true;
}

static bool plan_pad(const void *args, Planner *planner)
{
    const CanvasArgs *pad = args;
    if (planner->shape.width >= pad->size.width && planner->shape.height >= pad->size.height)
        return true;
    uint8_t fill[4] = {0};
    if (!find_fill(pad, planner, fill))
        return false;
    Op *op = planner_begin(planner, OP_CANVAS);
    op->out.width = max_int(op->in.width, pad->size.width);
    op->out.height = max_int(op->in.height, pad->size.height);
    op->canvas.x = (int)((op->out.width - op->in.width) * (0.5 + pad->gravity.x));
    op->canvas.y = (int)((op->out.height - op->in.height) * (0.5 + pad->gravity.y));
    memcpy(op->canvas.fill, fill, sizeof fill);
    return planner_add(planner);
}

const Stage stage_pad = {
    .name = "pad",
    .summary = "centre on a larger canvas",
    .description = "Puts the picture on a canvas of at least this size, and never cuts it. It is "
                   "centred, with an odd pixel going to the right or below, or lies at the side "
                   "that the gravity names. After fit, it makes a letterbox.",
    .example = "pad:260x180,teal",
    .synonyms = "extent extend embed letterbox border canvas",
    STAGE_PARAMS(pad_params, CanvasArgs),
    .takes_indices = true,
    .prepare = prepare_pad,
    .plan = plan_pad,
    .only_moves_pixels = pads_with_label,
};
