#include "codec/colour/space.h"

#include <string.h>

#include "codec/colour/lcms.h"

/* Little CMS's shortcuts are coarse in the shadows, and take as long to set up as this many pixels
 * take without them. */
enum { MIN_PIXELS_TO_OPTIMISE = 1 << 16 };

typedef struct {
    Bytes from, to;
    const Image *in, *out;
    bool done;
} Conversion;

static void convert_grays(cmsContext context, void *task)
{
    Conversion *conversion = task;
    const Shape in = conversion->in->shape, out = conversion->out->shape;
    const int colours = colour_count(out.channels);
    cmsHTRANSFORM transform =
        lcms_transform(context, conversion->from, TYPE_GRAY_8, conversion->to,
                       colours == 1 ? TYPE_GRAY_8 : TYPE_RGB_8, cmsFLAGS_NOOPTIMIZE);
    if (!transform)
        return;
    uint8_t palette[256][3];
    for (int level = 0; level < 256; level++)
        cmsDoTransform(transform, &(uint8_t){(uint8_t)level}, palette[level], 1);

    const uint8_t *from = conversion->in->pixels;
    uint8_t *to = conversion->out->pixels;
    for (uint64_t i = 0; i < shape_pixels(in); i++, from += in.channels, to += out.channels) {
        memcpy(to, palette[from[0]], (size_t)colours);
        if (has_alpha(in.channels))
            to[colours] = from[1];
    }
    conversion->done = true;
}

static void convert_colours(cmsContext context, void *task)
{
    Conversion *conversion = task;
    const Shape shape = conversion->in->shape;
    cmsUInt32Number type = has_alpha(shape.channels) ? TYPE_RGBA_8 : TYPE_RGB_8;
    cmsUInt32Number care = shape_pixels(shape) < MIN_PIXELS_TO_OPTIMISE ? cmsFLAGS_NOOPTIMIZE : 0;
    cmsHTRANSFORM transform = lcms_transform(context, conversion->from, type, conversion->to, type,
                                             care | cmsFLAGS_COPY_ALPHA);
    for (int y = 0; transform && y < shape.height; y++)
        cmsDoTransform(transform, image_row(conversion->in, y), image_row(conversion->out, y),
                       (cmsUInt32Number)shape.width);
    conversion->done = transform;
}

bool space_convert(const ColourSpace *from, const Image *in, const ColourSpace *to,
                   const Image *out, Error *err)
{
    Conversion conversion = {.from = space_profile(from, in->shape.channels),
                             .to = space_profile(to, out->shape.channels),
                             .in = in,
                             .out = out};
    bool is_gray = colour_count(in->shape.channels) == 1;
    return colour_run(is_gray ? convert_grays : convert_colours, &conversion, err) &&
           (conversion.done || error_set(err, ERR_INPUT, "the colour profile cannot be applied"));
}
