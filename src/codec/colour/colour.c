#include "codec/colour/colour.h"

#include "codec/colour/lcms.h"
#include "codec/colour/profile.h"
#include "core/bytes.h"

/* Gray is converted into a table, and with care: Little CMS's shortcut is coarse in the shadows. */
static const struct {
    cmsUInt32Number from, to, flags;
} layouts[] = {
    [PIXELS_GRAY] = {TYPE_GRAY_8, TYPE_GRAY_8, cmsFLAGS_NOOPTIMIZE},
    [PIXELS_GRAY_ALPHA] = {TYPE_GRAY_8, TYPE_GRAY_8, cmsFLAGS_NOOPTIMIZE},
    [PIXELS_RGB] = {TYPE_RGB_8, TYPE_RGB_8, 0},
    [PIXELS_RGBA] = {TYPE_RGBA_8, TYPE_RGBA_8, 0},
    [PIXELS_INVERTED_CMYK] = {TYPE_CMYK_8_REV, TYPE_RGB_8, 0},
};

static bool is_gray(PixelLayout layout)
{
    return T_CHANNELS(layouts[layout].from) == 1;
}

static void free_transform(ColourTransform *transform)
{
    colour_heap_close(&transform->heap);
    buffer_free(&transform->profile);
    *transform = (ColourTransform){0};
}

static void open_handle(cmsContext context, void *task)
{
    ColourTransform *transform = task;
    PixelLayout layout = transform->layout;
    transform->handle =
        lcms_transform(context, buffer_bytes(&transform->profile), layouts[layout].from, (Bytes){0},
                       layouts[layout].to, layouts[layout].flags);
}

static bool create_transform(ColourTransform *transform, Bytes profile, PixelLayout layout,
                             Error *err)
{
    transform->layout = layout;
    if (!buffer_append_bytes(&transform->profile, profile, err) ||
        !colour_heap_run(&transform->heap, open_handle, transform, err)) {
        free_transform(transform);
        return false;
    }
    if (transform->handle && is_gray(layout)) {
        for (size_t level = 0; level < sizeof transform->grays; level++)
            transform->grays[level] = (uint8_t)level;
        cmsDoTransform(transform->handle, transform->grays, transform->grays,
                       sizeof transform->grays);
    }
    return true;
}

static const ColourTransform *cached_transform(ColourCache *cache, Bytes profile,
                                               PixelLayout layout, Error *err)
{
    for (size_t i = 0; i < COUNT(cache->transforms); i++) {
        const ColourTransform *known = &cache->transforms[i];
        if (known->layout == layout && bytes_equal(buffer_bytes(&known->profile), profile))
            return known;
    }
    ColourTransform *transform = &cache->transforms[cache->oldest];
    cache->oldest = (cache->oldest + 1) % COUNT(cache->transforms);
    free_transform(transform);
    return create_transform(transform, profile, layout, err) ? transform : NULL;
}

void colour_cache_free(ColourCache *cache)
{
    for (size_t i = 0; i < COUNT(cache->transforms); i++)
        free_transform(&cache->transforms[i]);
}

bool colour_find_transform(ColourCache *cache, Bytes profile, PixelLayout layout,
                           const ColourTransform **transform, Warnings *warnings, Error *err)
{
    *transform = NULL;
    if (profile.size == 0)
        return true;
    if (profile_colours(profile) != (int)T_CHANNELS(layouts[layout].from)) {
        warnings_add(warnings,
                     "the colour profile does not suit the channels, and was not applied");
        return true;
    }
    const ColourTransform *found = cached_transform(cache, profile, layout, err);
    if (!found)
        return false;
    if (!found->handle)
        warnings_add(warnings, "the colour profile is damaged, and was not applied");
    else
        *transform = found;
    return true;
}

static void convert_grays(const uint8_t *grays, uint8_t *row, Shape shape)
{
    for (int x = 0; x < shape.width; x++, row += shape.channels)
        *row = grays[*row];
}

void colour_convert(const ColourTransform *transform, const Image *rows)
{
    for (int y = 0; y < rows->shape.height; y++) {
        uint8_t *row = image_row(rows, y);
        if (is_gray(transform->layout))
            convert_grays(transform->grays, row, rows->shape);
        else
            cmsDoTransform(transform->handle, row, row, (cmsUInt32Number)rows->shape.width);
    }
}

void colour_convert_cmyk(const ColourTransform *transform, const uint8_t *cmyk, uint8_t *rgb,
                         int width)
{
    if (transform) {
        cmsDoTransform(transform->handle, cmyk, rgb, (cmsUInt32Number)width);
        return;
    }
    for (int x = 0; x < width; x++, cmyk += 4, rgb += 3)
        for (int c = 0; c < 3; c++)
            rgb[c] = (uint8_t)((cmyk[c] * cmyk[3] + 127) / 255);
}
