#include "codec/colour/cmyk.h"

#include "codec/colour/lcms.h"
#include "codec/colour/profile.h"

typedef struct {
    Bytes profile;
    CmykTransform *transform;
} Opening;

static void open_handle(cmsContext context, void *task)
{
    const Opening *opening = task;
    opening->transform->handle =
        lcms_transform(context, opening->profile, TYPE_CMYK_8_REV, (Bytes){0}, TYPE_RGB_8, 0);
}

static void free_transform(CmykTransform *transform)
{
    colour_heap_close(&transform->heap);
    *transform = (CmykTransform){0};
}

static const CmykTransform *cached_transform(CmykCache *cache, Bytes profile, Error *err)
{
    Key key = key_of_bytes(profile);
    for (size_t i = 0; i < COUNT(cache->transforms); i++)
        if (key_equal(cache->transforms[i].profile, key))
            return &cache->transforms[i];

    CmykTransform *transform = &cache->transforms[cache->oldest];
    cache->oldest = (cache->oldest + 1) % COUNT(cache->transforms);
    free_transform(transform);
    if (!colour_heap_run(&transform->heap, open_handle, &(Opening){profile, transform}, err)) {
        free_transform(transform);
        return NULL;
    }
    transform->profile = key;
    return transform;
}

void cmyk_cache_free(CmykCache *cache)
{
    for (size_t i = 0; i < COUNT(cache->transforms); i++)
        free_transform(&cache->transforms[i]);
}

bool cmyk_find_transform(CmykCache *cache, Bytes profile, const CmykTransform **transform,
                         Warnings *warnings, Error *err)
{
    *transform = NULL;
    if (profile.size == 0)
        return true;
    if (profile_colours(profile) != 4) {
        warnings_add(warnings,
                     "the colour profile does not suit the channels, and was not applied");
        return true;
    }
    const CmykTransform *found = cached_transform(cache, profile, err);
    if (!found)
        return false;
    if (found->handle)
        *transform = found;
    else
        warnings_add(warnings, "the colour profile is damaged, and was not applied");
    return true;
}

void cmyk_convert(const CmykTransform *transform, const uint8_t *cmyk, uint8_t *rgb, int width)
{
    if (transform) {
        cmsDoTransform(transform->handle, cmyk, rgb, (cmsUInt32Number)width);
        return;
    }
    for (int x = 0; x < width; x++, cmyk += 4, rgb += 3)
        for (int c = 0; c < 3; c++)
            rgb[c] = (uint8_t)((cmyk[c] * cmyk[3] + 127) / 255);
}
