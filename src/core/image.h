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

/* A region whose corner lies at multiples of these is the cheapest to decode. */
enum { REGION_X_STEP = 16, REGION_Y_STEP = 8 };

/* What a decoder is asked for. */
typedef struct {
    bool luma;     /* a JPEG's luma plane in place of its colours */
    int reduction; /* 1, or for a JPEG 2, 4 or 8: each side is divided by it, rounding up */
    Rect region;   /* the part of the reduced picture that is wanted */
} DecodeRequest;
