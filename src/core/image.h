/* Pictures are 8-bit and interleaved: gray, gray+alpha, RGB or RGBA. */
#pragma once

#include "core/base.h"

/* No picture, read or computed, has a longer side. It keeps a row's bytes within an int. */
enum { MAX_SIDE = 1000000 };

typedef struct {
    int width, height, channels;
} Shape;

typedef struct {
    int x, y, width, height;
} Rect;

/* A view of pixels that someone else owns. */
typedef struct {
    uint8_t *pixels;
    size_t stride;
    Shape shape;
} Image;

PORTABLE bool has_alpha(int channels)
{
    return channels % 2 == 0;
}

PORTABLE int colour_count(int channels)
{
    return channels < 3 ? 1 : 3;
}

PORTABLE int shape_row_bytes(Shape shape)
{
    return shape.width * shape.channels;
}

PORTABLE uint64_t shape_pixels(Shape shape)
{
    return (uint64_t)shape.width * (uint64_t)shape.height;
}

PORTABLE bool shape_equal(Shape a, Shape b)
{
    return a.width == b.width && a.height == b.height && a.channels == b.channels;
}

PORTABLE uint8_t *image_row(const Image *image, int y)
{
    return image->pixels + (size_t)y * image->stride;
}

/* Rows y to y + count - 1, as a picture of their own. */
PORTABLE Image image_band(const Image *image, int y, int count)
{
    Image band = *image;
    band.pixels = image_row(image, y);
    band.shape.height = count;
    return band;
}

/* An affine map, which takes (x, y) to (ax + by + c, dx + ey + f). (0, 0) is the outer corner of a
 * picture's first pixel, so that pixel's centre is (0.5, 0.5). */
typedef struct {
    double a, b, c, d, e, f;
} Transform;

static inline Transform transform_identity(void)
{
    Transform identity = {1, 0, 0, 0, 1, 0};
    return identity;
}

static inline bool transform_is_identity(Transform map)
{
    return map.a == 1 && map.b == 0 && map.c == 0 && map.d == 0 && map.e == 1 && map.f == 0;
}

/* The map that applies `first` and then `next`. Adding 0 turns a negative zero into a plain one. */
static inline Transform transform_then(Transform first, Transform next)
{
    Transform both = {next.a * first.a + next.b * first.d + 0.0,
                      next.a * first.b + next.b * first.e + 0.0,
                      next.a * first.c + next.b * first.f + next.c + 0.0,
                      next.d * first.a + next.e * first.d + 0.0,
                      next.d * first.b + next.e * first.e + 0.0,
                      next.d * first.c + next.e * first.f + next.f + 0.0};
    return both;
}

/* A region whose corner lies at multiples of these is the cheapest to decode. */
enum { REGION_X_STEP = 16, REGION_Y_STEP = 8 };

/* What a decoder is asked for. */
typedef struct {
    bool luma;     /* a JPEG's luma plane in place of its colours */
    int reduction; /* 1, or for a JPEG 2, 4 or 8: each side is divided by it, rounding up */
    Rect region;   /* the part of the reduced picture that is wanted */
} DecodeRequest;
