/* Conversion to sRGB, through Little CMS. */
#pragma once

#include "codec/colour/colour_heap.h"
#include "core/buffer.h"
#include "core/image.h"

/* How the pixels to be converted are stored. The first four equal their number of channels. */
typedef enum {
    PIXELS_GRAY = 1,
    PIXELS_GRAY_ALPHA,
    PIXELS_RGB,
    PIXELS_RGBA,
    PIXELS_INVERTED_CMYK, /* as in JPEG: 255 is no ink */
} PixelLayout;

typedef struct {
    Buffer profile;
    PixelLayout layout;
    ColourHeap heap;
    cmsHTRANSFORM handle; /* in `heap`; NULL if the profile is unusable */
    uint8_t grays[256];   /* what each level becomes, in a gray layout */
} ColourTransform;

/* One thread's latest transforms, by profile. All zeros is empty. */
typedef struct {
    ColourTransform transforms[8];
    size_t oldest;
} ColourCache;

void colour_cache_free(ColourCache *cache);

/* `*transform` lasts until the next call. It is NULL where the profile changes nothing: it is
 * absent, or of no use, which gives a warning. */
bool colour_find_transform(ColourCache *cache, Bytes profile, PixelLayout layout,
                           const ColourTransform **transform, Warnings *warnings, Error *err);

/* Converts in place. Alpha stays. */
void colour_convert(const ColourTransform *transform, const Image *rows);
/* `transform` may be NULL, for the plain formula that Pillow uses. */
void colour_convert_cmyk(const ColourTransform *transform, const uint8_t *cmyk, uint8_t *rgb,
                         int width);
