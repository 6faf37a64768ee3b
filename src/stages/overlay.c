#include <math.h>
#include <string.h>

#include "core/text.h"
#include "planner/to_srgb.h"
#include "stages/gravity.h"
#include "stages/overlay_picture.h"
#include "stages/params.h"

typedef struct {
    FileName file;
    int gravity;
    double opacity;
    int margin;
    double width_percent;      /* 0 keeps the overlay's own size */
    const OverlayFile *loaded; /* already faded, unless it is to be scaled */
} OverlayArgs;

/* The sign must be written, or width=80 could be taken for pixels. */
static bool parse_share(const Param *param, const char *text, void *value, Error *err)
{
    if (!strchr(text, '%'))
        return param_refuse(param, text, err);
    return param_percent.parse(param, text, value, err);
}

static void describe_share(const Param *param, char *text)
{
    text_append(text, STAGE_TEXT_SIZE, "a percentage from %g%% to %g%%", param->min, param->max);
}

static const ParamType param_share = {parse_share, describe_share, sizeof(double)};

static const Param overlay_params[] = {
    {.name = "file",
     .placeholder = "FILE",
     .type = &param_file,
     .at = offsetof(OverlayArgs, file),
     .required = true,
     .help = "the JPEG or PNG to lay on top"},
    {.name = "gravity",
     .placeholder = "GRAVITY",
     .type = &param_compass,
     .at = offsetof(OverlayArgs, gravity),
     .choices = compass_names,
     .fallback = "southeast",
     .help = "where it goes"},
    {.name = "opacity",
     .placeholder = "F",
     .type = &param_real,
     .at = offsetof(OverlayArgs, opacity),
     .min = 0,
     .max = 1,
     .keyed = true,
     .fallback = "1",
     .help = "multiplies its alpha"},
    {.name = "margin",
     .placeholder = "N",
     .type = &param_integer,
     .at = offsetof(OverlayArgs, margin),
     .min = 0,
     .max = MAX_SIDE,
     .keyed = true,
     .fallback = "0",
     .help = "its distance in pixels from the edges that it is placed at"},
    {.name = "width",
     .placeholder = "N%",
     .type = &param_share,
     .at = offsetof(OverlayArgs, width_percent),
     .min = 0.01,
     .max = 1000,
     .keyed = true,
     .help = "scales it to this share of the picture's width"},
};

static bool prepare_overlay(void *args, Setup *setup, Error *err)
{
    OverlayArgs *overlay = args;
    double opacity = overlay->width_percent == 0 ? overlay->opacity : 1;
    overlay->loaded = overlay_load(setup, overlay->file.text, opacity, err);
    return overlay->loaded || setup_blame(setup, "file");
}

static bool choose_shape(const OverlayArgs *overlay, Planner *planner, Shape *shape)
{
    *shape = overlay_shape(overlay->loaded);
    shape->channels = max_int(shape->channels, colour_count(planner->shape.channels) + 1);
    if (overlay->width_percent == 0)
        return true;
    double width = rint(fmax(planner->shape.width * overlay->width_percent / 100, 1));
    double height = rint(fmax((double)shape->height / shape->width * width, 1));
    if (!planner_allows(planner, (int64_t)width, (int64_t)height))
        return false;
    shape->width = (int)width;
    shape->height = (int)height;
    return true;
}

/* `third` is 0, 1 or 2 for the start, the middle or the end of the room. */
static int place(int third, int room, int margin)
{
    if (third == 1)
        return (int)floor(room / 2.0);
    return third == 0 ? margin : room - margin;
}

/* What shows of an overlay whose corner is at (x, y). A side of 0 or less means that nothing does.
 */
static Rect part_shown(Shape overlay, int x, int y, Shape below)
{
    int left = max_int(-x, 0);
    int top = max_int(-y, 0);
    return (Rect){left, top, min_int(overlay.width, below.width - x) - left,
                  min_int(overlay.height, below.height - y) - top};
}

/* Takes a held picture. NULL stands for one that could not be made. */
static bool add_composite(Planner *planner, const Image *picture, int x, int y)
{
    if (!picture)
        return false;
    Op *op = planner_begin(planner, OP_COMPOSITE);
    op->composite.picture.pixels = picture->pixels; /* one by one, so that the padding stays zero */
    op->composite.picture.stride = picture->stride;
    op->composite.picture.shape = picture->shape;
    op->composite.x = x;
    op->composite.y = y;
    planner_hold(planner, picture);
    return planner_add(planner);
}

static bool plan_overlay(const void *args, Planner *planner)
{
    const OverlayArgs *overlay = args;
    Shape shape;
    if (!choose_shape(overlay, planner, &shape) ||
        (planner->space.is_one_way && !planner_to_srgb(planner)) ||
        !planner_convert(planner, colour_count(shape.channels), false))
        return false;
    int x = place(overlay->gravity % 3, planner->shape.width - shape.width, overlay->margin);
    int y = place(overlay->gravity / 3, planner->shape.height - shape.height, overlay->margin);
    bool is_scaled = overlay->width_percent > 0;
    if (!is_scaled && shape_equal(shape, overlay_shape(overlay->loaded)))
        return add_composite(planner, overlay_whole(planner, overlay->loaded, shape.channels), x,
                             y);

    OverlayPart part = {shape, part_shown(shape, x, y, planner->shape)};
    if (part.rect.width <= 0 || part.rect.height <= 0)
        return true;
    const Image *picture =
        overlay_part(planner, overlay->loaded, part, is_scaled ? overlay->opacity : 1);
    return add_composite(planner, picture, x + part.rect.x, y + part.rect.y);
}

const Stage stage_overlay = {
    .name = "overlay",
    .summary = "lay a picture on top, such as a watermark",
    .description = "Lays a picture on top, within 1 of Pillow's alpha_composite, and cuts off what "
                   "overhangs. The file is decoded once a run, turned upright, and converted from "
                   "its own colour space to the picture's. An overlay with "
                   "colour in it makes a gray picture RGB.",
    .example = "overlay:logo.png,width=30%,margin=6",
    .synonyms = "watermark composite logo paste stamp",
    STAGE_PARAMS(overlay_params, OverlayArgs),
    .draws = true,
    .prepare = prepare_overlay,
    .plan = plan_overlay,
};
