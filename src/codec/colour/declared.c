/* The order is PNG's, with EXIF last: code points, a profile, sRGB by name, gamma and primaries,
 * Adobe RGB in EXIF. What cannot be used is passed over for the next. */
#include "codec/colour/declared.h"

#include <string.h>

#include "codec/colour/profile.h"

static ColourClaims read_tags(const ColourTags *tags)
{
    ColourClaims claims = {.colorimetry = colorimetry_srgb};
    if (tags->code_points.given) {
        if (colorimetry_from_code_points(tags->code_points, &claims.colorimetry)) {
            claims.origin = ORIGIN_CODE_POINTS;
            return claims;
        }
        claims.has_unknown_tags = true;
    }
    if (tags->says_srgb)
        return claims;
    if (tags->gamma || tags->primaries.white.y) {
        /* Programs write sRGB's gamma by habit, so EXIF's Adobe RGB says more than that does. */
        if (!colorimetry_from_gamma(tags->gamma, tags->primaries, &claims.colorimetry) &&
            !colorimetry_from_gamma(tags->gamma, (Primaries){0}, &claims.colorimetry))
            claims.has_unknown_tags = true;
        if (!colorimetry_is_srgb(&claims.colorimetry)) {
            claims.origin = ORIGIN_GAMMA;
            return claims;
        }
    }
    if (tags->says_adobe_rgb) {
        claims.colorimetry = colorimetry_adobe_rgb;
        claims.origin = ORIGIN_EXIF;
    }
    return claims;
}

bool colour_may_differ(const ColourTags *tags)
{
    ColourClaims claims = read_tags(tags);
    return tags->has_profile || claims.has_unknown_tags ||
           !colorimetry_is_srgb(&claims.colorimetry);
}

static bool judge_profile(Bytes profile, int colours, DeclaredColour *colour, Error *err)
{
    ProfileMatch match = PROFILES_DIFFER;
    if (!profile_compare(profile, (Bytes){0}, &match, err))
        return false;
    colour->profile_is_srgb = match == PROFILES_AGREE;
    colour->profile_is_unsuited = profile_colours(profile) != colours;
    colour->profile_is_damaged = match == PROFILES_UNUSABLE && !colour->profile_is_unsuited;
    return true;
}

/* A profile that agrees with the code points is preferred to one made from them. */
static bool choose_origin(KnownColour *known, Bytes profile, Error *err)
{
    DeclaredColour *colour = &known->colour;
    colour->origin = known->claims.origin;
    if (!profile.size)
        return true;
    ProfileMatch match = PROFILES_AGREE;
    if (!judge_profile(profile, known->claims.colours, colour, err) ||
        (colour->origin == ORIGIN_CODE_POINTS &&
         !profile_compare(profile, buffer_bytes(&known->rgb), &match, err)))
        return false;
    if (match == PROFILES_AGREE && !colour->profile_is_damaged && !colour->profile_is_unsuited)
        colour->origin = ORIGIN_PROFILE;
    return true;
}

/* Completes a space that has one of its two profiles, if it is not sRGB. */
static bool complete_space(KnownColour *known, Error *err)
{
    Buffer *given = known->gray.size ? &known->gray : &known->rgb;
    Bytes profile = buffer_bytes(given);
    ProfileMatch way_in = PROFILES_DIFFER;
    if (!profile.size)
        return true;
    if (!profile_counterpart(profile, given == &known->gray ? &known->rgb : &known->gray, err) ||
        !profile_compare((Bytes){0}, profile, &way_in, err))
        return false;
    known->colour.space = (ColourSpace){.gray = buffer_bytes(&known->gray),
                                        .rgb = buffer_bytes(&known->rgb),
                                        .key = key_of_bytes(profile),
                                        .is_one_way = way_in == PROFILES_UNUSABLE};
    return true;
}

static bool work_out(KnownColour *known, Bytes profile, Error *err)
{
    const ColourClaims *claims = &known->claims;
    DeclaredColour *colour = &known->colour;
    if (!profile_from_colorimetry(&claims->colorimetry, &known->rgb, err) ||
        !choose_origin(known, profile, err))
        return false;
    colour->tags_differ = claims->origin != ORIGIN_EXIF && known->rgb.size;
    if (colour->origin != ORIGIN_PROFILE) {
        colour->hdr_name = colorimetry_hdr_name(&claims->colorimetry);
        colour->tags_are_unknown = claims->has_unknown_tags;
        return complete_space(known, err);
    }
    known->rgb.size = 0;
    return colour->profile_is_srgb ||
           (buffer_append_bytes(claims->colours == 1 ? &known->gray : &known->rgb, profile, err) &&
            complete_space(known, err));
}

static void forget(KnownColour *known)
{
    buffer_free(&known->gray);
    buffer_free(&known->rgb);
    *known = (KnownColour){0};
}

bool colour_declared(SpaceCache *cache, const ColourTags *tags, Bytes profile, int channels,
                     DeclaredColour *colour, Error *err)
{
    *colour = (DeclaredColour){0};
    if (!profile.size && !colour_may_differ(tags))
        return true;
    ColourClaims claims = read_tags(tags);
    claims.profile = key_of_bytes(profile);
    claims.colours = colour_count(channels);
    for (size_t i = 0; i < COUNT(cache->known); i++) {
        if (memcmp(&cache->known[i].claims, &claims, sizeof claims) == 0) {
            *colour = cache->known[i].colour;
            return true;
        }
    }

    KnownColour *known = &cache->known[cache->oldest];
    cache->oldest = (cache->oldest + 1) % COUNT(cache->known);
    forget(known);
    known->claims = claims;
    if (!work_out(known, profile, err)) {
        forget(known);
        return false;
    }
    *colour = known->colour;
    return true;
}

void space_cache_free(SpaceCache *cache)
{
    for (size_t i = 0; i < COUNT(cache->known); i++)
        forget(&cache->known[i]);
}
