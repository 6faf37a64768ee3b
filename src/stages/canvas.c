/* The stages that change the picture's size without scaling it. */
#include <string.h>

#include "planner/planner.h"
#include "stages/params.h"

typedef struct {
    Size size;
    Colour fill;
} CanvasArgs;

static const Param crop_params[] = {
    {.name = "size",
     .placeholder = "WxH[+X+Y]",
     .type = &param_region,
     .at = offsetof(CanvasArgs, size),
     .required = true,
     .help = "the part to keep, and where its top left corner is"},
};

/* Half, with a tie going to the even number, as in torchvision. */
static int centred_start(int excess)
{
    return excess / 2 + (excess % 4 == 3);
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
    Size size = ((const CanvasArgs *)args)->size;
    int excess_x = planner->shape.width - size.width;
    int excess_y = planner->shape.height - size.height;
    if (excess_x < max_int(size.x, 0) || excess_y < max_int(size.y, 0))
        return refuse_crop(planner, size);
    int x = size.x < 0 ? centred_start(excess_x) : size.x;
    int y = size.y < 0 ? centred_start(excess_y) : size.y;
    return planner_crop(planner, (Rect){x, y, size.width, size.height});
}

const Stage stage_crop = {
    .name = "crop",
    .summary = "cut out a rectangle",
    .description = "Keeps a rectangle from the centre, as torchvision's CenterCrop does, or from "
                   "X pixels right of and Y below the top left corner. A picture that it does not "
                   "fit in fails; pad before it to prevent that.",
    .example = "crop:120x80+60+20",
    .synonyms = "cut extract centercrop center-crop trim",
    STAGE_PARAMS(crop_params, CanvasArgs),
    .plan = plan_crop,
};

static const Param pad_params[] = {
    {.name = "size",
     .placeholder = "WxH",
     .type = &param_size,
     .at = offsetof(CanvasArgs, size),
     .required = true,
     .help = "the canvas's least size"},
    COLOUR_PARAM(CanvasArgs, fill, "the canvas's colour"),
};

static bool plan_pad(const void *args, Planner *planner)
{
    const CanvasArgs *pad = args;
    if (planner->shape.width >= pad->size.width && planner->shape.height >= pad->size.height)
        return true;
    uint8_t fill[4];
    if (!planner_admit(planner, pad->fill, fill))
        return false;
    Op *op = planner_begin(planner, OP_CANVAS);
    op->out.width = max_int(op->in.width, pad->size.width);
    op->out.height = max_int(op->in.height, pad->size.height);
    op->canvas.x = (op->out.width - op->in.width) / 2;
    op->canvas.y = (op->out.height - op->in.height) / 2;
    memcpy(op->canvas.fill, fill, sizeof fill);
    return planner_add(planner);
}

const Stage stage_pad = {
    .name = "pad",
    .summary = "centre on a larger canvas",
    .description = "Centres the picture on a canvas of at least this size, and never cuts it. An "
                   "odd pixel goes to the right or below. After fit, it makes a letterbox.",
    .example = "pad:260x180,teal",
    .synonyms = "extent extend embed letterbox border canvas",
    STAGE_PARAMS(pad_params, CanvasArgs),
    .plan = plan_pad,
};
