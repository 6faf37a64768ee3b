/* CMYK becomes sRGB as it is decoded, since pictures have at most three colours. */
#pragma once

#include "codec/colour/colour_heap.h"
#include "core/hash.h"

typedef struct {
    Key profile;
    ColourHeap heap;
    cmsHTRANSFORM handle; /* in `heap`; NULL if the profile is unusable */
} CmykTransform;

/* One thread's latest transforms, by profile. All zeros is empty. */
typedef struct {
    CmykTransform transforms[8];
    size_t oldest;
} CmykCache;

void cmyk_cache_free(CmykCache *cache);

/* `*transform` lasts until the next call. It is NULL where the profile is absent, or of no use,
 * which gives a warning. */
bool cmyk_find_transform(CmykCache *cache, Bytes profile, const CmykTransform **transform,
                         Warnings *warnings, Error *err);

/* The inks are inverted, as in JPEG: 255 is none. `transform` may be NULL, for the plain formula
 * that Pillow uses. */
void cmyk_convert(const CmykTransform *transform, const uint8_t *cmyk, uint8_t *rgb, int width);
