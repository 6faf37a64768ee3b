#include "codec/colour/colour.h"

#include <stdlib.h>

#include "core/byte_order.h"
#include "core/bytes.h"

enum { PROFILE_MIN_SIZE = 132, PROFILE_SPACE_AT = 16, PROFILE_MAGIC_AT = 36 };

/* Gray is converted into a table, and with care: Little CMS's shortcut is coarse in the shadows. */
static const struct {
    cmsColorSpaceSignature space;
    cmsUInt32Number from, to, flags;
} layouts[] = {
    [PIXELS_GRAY] = {cmsSigGrayData, TYPE_GRAY_8, TYPE_GRAY_8, cmsFLAGS_NOOPTIMIZE},
    [PIXELS_GRAY_ALPHA] = {cmsSigGrayData, TYPE_GRAY_8, TYPE_GRAY_8, cmsFLAGS_NOOPTIMIZE},
    [PIXELS_RGB] = {cmsSigRgbData, TYPE_RGB_8, TYPE_RGB_8, 0},
    [PIXELS_RGBA] = {cmsSigRgbData, TYPE_RGBA_8, TYPE_RGBA_8, 0},
    [PIXELS_INVERTED_CMYK] = {cmsSigCmykData, TYPE_CMYK_8_REV, TYPE_RGB_8, 0},
};

static bool is_gray(PixelLayout layout)
{
    return layouts[layout].space == cmsSigGrayData;
}

Bytes profile_checked(Bytes profile)
{
    if (profile.size < PROFILE_MIN_SIZE ||
        load_be32(profile.data + PROFILE_MAGIC_AT) != cmsMagicNumber)
        return (Bytes){0};
    size_t size = load_be32(profile.data);
    return size >= PROFILE_MIN_SIZE && size <= profile.size ? (Bytes){profile.data, size}
                                                            : (Bytes){0};
}

bool profile_suits(Bytes profile, PixelLayout layout)
{
    return profile.size && load_be32(profile.data + PROFILE_SPACE_AT) == layouts[layout].space;
}

/* Gray stays gray, and takes sRGB's tone curve. */
static cmsHPROFILE create_gray_srgb(cmsContext context)
{
    enum { IEC_61966_CURVE = 4 };
    static const double parameters[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    cmsToneCurve *curve = cmsBuildParametricToneCurve(context, IEC_61966_CURVE, parameters);
    if (!curve)
        return NULL;
    cmsHPROFILE profile = cmsCreateGrayProfileTHR(context, cmsD50_xyY(), curve);
    cmsFreeToneCurve(curve);
    return profile;
}

static cmsHTRANSFORM create_handle(cmsContext context, Bytes profile, PixelLayout layout)
{
    cmsHPROFILE from =
        cmsOpenProfileFromMemTHR(context, profile.data, (cmsUInt32Number)profile.size);
    cmsHPROFILE to =
        is_gray(layout) ? create_gray_srgb(context) : cmsCreate_sRGBProfileTHR(context);
    cmsHTRANSFORM handle = NULL;
    if (from && to)
        handle = cmsCreateTransformTHR(context, from, layouts[layout].from, to, layouts[layout].to,
                                       INTENT_PERCEPTUAL, layouts[layout].flags);
    if (from)
        cmsCloseProfile(from);
    if (to)
        cmsCloseProfile(to);
    return handle;
}

static bool keeps_colour(cmsHTRANSFORM handle, int red, int green, int blue)
{
    const uint8_t before[4] = {(uint8_t)red, (uint8_t)green, (uint8_t)blue};
    uint8_t after[4] = {(uint8_t)red, (uint8_t)green, (uint8_t)blue};
    cmsDoTransform(handle, after, after, 1);
    for (int i = 0; i < 3; i++)
        if (abs(after[i] - before[i]) > 1)
            return false;
    return true;
}

/* sRGB goes by many names and profiles. Each moves no colour by more than rounding does. */
static bool changes_nothing(cmsHTRANSFORM handle)
{
    enum { STEP = 51 };
    for (int gray = 0; gray <= 255; gray++)
        if (!keeps_colour(handle, gray, gray, gray))
            return false;
    for (int red = 0; red <= 255; red += STEP)
        for (int green = 0; green <= 255; green += STEP)
            for (int blue = 0; blue <= 255; blue += STEP)
                if (!keeps_colour(handle, red, green, blue))
                    return false;
    return true;
}

static void free_transform(ColourTransform *transform)
{
    colour_heap_close(&transform->heap);
    buffer_free(&transform->profile);
    *transform = (ColourTransform){0};
}

/* False means out of memory. An unusable profile just leaves no handle. */
static bool open_handle(ColourTransform *transform)
{
    jmp_buf escape;
    if (!colour_heap_open(&transform->heap))
        return false;
    if (setjmp(escape) == 0) {
        transform->heap.escape = &escape;
        transform->handle = create_handle(transform->heap.context,
                                          buffer_bytes(&transform->profile), transform->layout);
    }
    transform->heap.escape = NULL;
    return !transform->heap.exhausted;
}

static bool create_transform(ColourTransform *transform, Bytes profile, PixelLayout layout,
                             Error *err)
{
    transform->layout = layout;
    if (!buffer_append_bytes(&transform->profile, profile, err) || !open_handle(transform)) {
        free_transform(transform);
        return error_out_of_memory(err);
    }
    transform->usable = transform->handle;
    if (!transform->usable ||
        (layout != PIXELS_INVERTED_CMYK && changes_nothing(transform->handle))) {
        colour_heap_close(&transform->heap);
        transform->handle = NULL;
    } else if (is_gray(layout)) {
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

void colour_cache_trim(ColourCache *cache, size_t limit)
{
    for (size_t i = 0; i < COUNT(cache->transforms); i++)
        if (cache->transforms[i].profile.capacity > limit)
            free_transform(&cache->transforms[i]);
}

void colour_cache_free(ColourCache *cache)
{
    colour_cache_trim(cache, 0);
}

bool colour_find_transform(ColourCache *cache, Bytes profile, PixelLayout layout,
                           const ColourTransform **transform, Warnings *warnings, Error *err)
{
    *transform = NULL;
    if (profile.size == 0)
        return true;
    if (!profile_suits(profile, layout)) {
        warnings_add(warnings,
                     "the colour profile does not suit the channels, and was not applied");
        return true;
    }
    const ColourTransform *found = cached_transform(cache, profile, layout, err);
    if (!found)
        return false;
    if (!found->usable)
        warnings_add(warnings, "the colour profile is damaged, and was not applied");
    if (found->handle)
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
