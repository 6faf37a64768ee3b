/* A picture's colour space, and conversion between two of them. */
#pragma once

#include "core/error.h"
#include "core/hash.h"
#include "core/image.h"

BEGIN_C_API

/* It has a profile for gray and one for RGB, in which a gray level looks the same, so that it
 * outlasts a stage that changes the channels. The profiles are borrowed, and an empty one stands
 * for sRGB. All zeros is sRGB. */
typedef struct {
    Bytes gray, rgb;
    Key key;         /* spaces with one key are equal */
    bool is_one_way; /* colours can leave it but not enter it, as with many scanners' profiles */
} ColourSpace;

static inline bool space_is_srgb(const ColourSpace *space)
{
    return !space->gray.size && !space->rgb.size;
}

static inline Bytes space_profile(const ColourSpace *space, int channels)
{
    return colour_count(channels) == 1 ? space->gray : space->rgb;
}

/* Converts through Little CMS, into a space that is not one way. Both pictures have packed rows,
 * and both or neither has alpha, which stays. Gray may become RGB. */
bool space_convert(const ColourSpace *from, const Image *in, const ColourSpace *to,
                   const Image *out, Error *err);

END_C_API
