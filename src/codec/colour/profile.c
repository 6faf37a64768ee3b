/* Looks into profiles. make_profile.c makes them. */
#include "codec/colour/profile.h"

#include <stdlib.h>

#include "codec/colour/lcms.h"
#include "core/byte_order.h"

enum { PROFILE_MIN_SIZE = 132, PROFILE_SPACE_AT = 16, PROFILE_MAGIC_AT = 36 };

Bytes profile_checked(Bytes profile)
{
    if (profile.size < PROFILE_MIN_SIZE ||
        load_be32(profile.data + PROFILE_MAGIC_AT) != cmsMagicNumber)
        return (Bytes){0};
    size_t size = load_be32(profile.data);
    return size >= PROFILE_MIN_SIZE && size <= profile.size ? (Bytes){profile.data, size}
                                                            : (Bytes){0};
}

int profile_colours(Bytes profile)
{
    switch (profile.size ? load_be32(profile.data + PROFILE_SPACE_AT) : 0) {
    case cmsSigGrayData:
        return 1;
    case cmsSigRgbData:
        return 3;
    case cmsSigCmykData:
        return 4;
    default:
        return 0;
    }
}

static bool keeps_colour(cmsHTRANSFORM transform, int red, int green, int blue)
{
    const uint8_t before[3] = {(uint8_t)red, (uint8_t)green, (uint8_t)blue};
    uint8_t after[3] = {(uint8_t)red, (uint8_t)green, (uint8_t)blue};
    cmsDoTransform(transform, before, after, 1);
    for (int c = 0; c < 3; c++)
        if (abs(after[c] - before[c]) > 1)
            return false;
    return true;
}

static bool keeps_grays(cmsHTRANSFORM transform)
{
    for (int gray = 0; gray <= 255; gray++)
        if (!keeps_colour(transform, gray, gray, gray))
            return false;
    return true;
}

static bool keeps_colours(cmsHTRANSFORM transform)
{
    enum { STEP = 51 };
    for (int red = 0; red <= 255; red += STEP)
        for (int green = 0; green <= 255; green += STEP)
            for (int blue = 0; blue <= 255; blue += STEP)
                if (!keeps_colour(transform, red, green, blue))
                    return false;
    return true;
}

typedef struct {
    Bytes from, to;
    ProfileMatch *match;
} Comparison;

static void compare(cmsContext context, void *task)
{
    const Comparison *comparison = task;
    bool from_gray = profile_colours(comparison->from) == 1;
    bool to_gray = profile_colours(comparison->to) == 1;
    /* For so few colours, optimising would take longer than it saves. */
    cmsHTRANSFORM transform =
        lcms_transform(context, comparison->from, from_gray ? TYPE_GRAY_8 : TYPE_RGB_8,
                       comparison->to, to_gray ? TYPE_GRAY_8 : TYPE_RGB_8, cmsFLAGS_NOOPTIMIZE);
    if (!transform)
        *comparison->match = PROFILES_UNUSABLE;
    else if (keeps_grays(transform) && (from_gray || to_gray || keeps_colours(transform)))
        *comparison->match = PROFILES_AGREE;
    else
        *comparison->match = PROFILES_DIFFER;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the work writes through it
bool profile_compare(Bytes from, Bytes to, ProfileMatch *match, Error *err)
{
    return colour_run(compare, &(Comparison){from, to, match}, err);
}
