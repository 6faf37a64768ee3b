/* ICC profiles: checked, compared and made. An empty profile stands for sRGB. */
#pragma once

#include "codec/colour/colorimetry.h"
#include "core/buffer.h"

BEGIN_C_API

/* The profile without any padding after it, or nothing if its header is damaged. */
Bytes profile_checked(Bytes profile);
/* 1 if a checked profile is for gray, 3 for RGB, 4 for CMYK; otherwise 0. */
int profile_colours(Bytes profile);

typedef enum { PROFILES_UNUSABLE, PROFILES_AGREE, PROFILES_DIFFER } ProfileMatch;

/* Whether going from one gray or RGB profile to another moves any colour by more than rounding
 * does. sRGB goes by many names and profiles, and this tells them. */
bool profile_compare(Bytes from, Bytes to, ProfileMatch *match, Error *err);

/* The profiles that these two make depend on nothing but their arguments. Each is left empty where
 * sRGB will do. */
bool profile_from_colorimetry(const Colorimetry *colorimetry, Buffer *profile, Error *err);
/* A gray profile for an RGB one, or the reverse, in which each gray level looks as it did. */
bool profile_counterpart(Bytes original, Buffer *profile, Error *err);

END_C_API
