#include "codec/metadata/carry_colour.h"

#include "codec/colour/profile.h"
#include "codec/format.h"

static int stored_channels(const Target *target)
{
    return target->format->stores_gray_as_rgb ? 3 : target->shape.channels;
}

static bool comes_from_tags(const DeclaredColour *colour)
{
    return colour->origin == ORIGIN_CODE_POINTS || colour->origin == ORIGIN_GAMMA;
}

/* Only the format that they came from holds them. */
static bool can_keep_chunks(const Target *target, const Metadata *metadata)
{
    return metadata->png_colour.size && target->format == target->source->format;
}

static void warn_of_faults(const DeclaredColour *colour, bool to_srgb, Warnings *warnings)
{
    if (colour->profile_is_unsuited && (to_srgb || !colour->profile_is_srgb))
        warnings_add(warnings, "the colour profile does not suit the channels, and was %s",
                     to_srgb ? "not applied" : "left out");
    if (colour->profile_is_damaged && to_srgb)
        warnings_add(warnings, "the colour profile is damaged, and was not applied");
}

/* For a target that does not keep the source's own tags. */
static void warn_of_tags(const DeclaredColour *colour, Warnings *warnings)
{
    if (colour->hdr_name)
        warnings_add(warnings, "HDR (%s) was tone-mapped to standard range", colour->hdr_name);
    if (colour->tags_are_unknown)
        warnings_add(warnings, "the declared colour space is unknown, and was not applied");
}

/* Whether the source's own profile may go on as it is. */
static bool can_keep_profile(const DeclaredColour *colour, const Target *target, Bytes profile)
{
    return profile_colours(profile) == colour_count(stored_channels(target)) &&
           (!colour->profile_is_unsuited || colour->profile_is_srgb);
}

static bool keep_space(const DeclaredColour *colour, const Target *target, Metadata *metadata,
                       Error *err)
{
    bool keeps_chunks = can_keep_chunks(target, metadata);
    bool needs_no_other = colour->origin == ORIGIN_NONE || colour->origin == ORIGIN_PROFILE ||
                          (comes_from_tags(colour) && keeps_chunks);
    if (!keeps_chunks)
        warn_of_tags(colour, target->warnings);
    if (needs_no_other && can_keep_profile(colour, target, buffer_bytes(&metadata->profile)))
        return true;
    metadata->profile.size = 0;
    if (comes_from_tags(colour) && keeps_chunks)
        return true;
    /* Chunks that the profile overruled would come into force without it. */
    if (colour->tags_differ)
        metadata->png_colour.size = 0;
    Bytes profile = space_profile(&colour->space, stored_channels(target));
    return buffer_append_bytes(&metadata->profile, profile, err);
}

/* The usual case, which is settled without the time that Little CMS takes to open a profile. */
static bool simply_keeps_profile(const Target *target, Bytes profile)
{
    const Probe *source = target->source;
    int colours = profile_colours(profile);
    return !target->becomes_srgb && !source->is_cmyk && !source->colour.code_points.given &&
           colours == colour_count(source->shape.channels) &&
           colours == colour_count(stored_channels(target));
}

bool carry_colour(SpaceCache *cache, bool to_srgb, const Target *target, Metadata *metadata,
                  bool *is_converted, Error *err)
{
    const Probe *source = target->source;
    Bytes profile = buffer_bytes(&metadata->profile);
    *is_converted = false;
    if (!to_srgb && simply_keeps_profile(target, profile))
        return true;

    DeclaredColour colour = {.origin = ORIGIN_PROFILE}; /* for CMYK, which its decoder converts */
    if (!source->is_cmyk &&
        !colour_declared(cache, &source->colour, profile, source->shape.channels, &colour, err))
        return false;
    warn_of_faults(&colour, to_srgb, target->warnings);
    if (source->is_cmyk && !to_srgb && target->options->in_place)
        warnings_add(target->warnings, "its CMYK inks were converted to sRGB");

    /* Unless it is converted, a PNG keeps the chunks that declare its colour space. */
    bool is_relabelled = !to_srgb && target->becomes_srgb;
    if (is_relabelled && comes_from_tags(&colour) && can_keep_chunks(target, metadata)) {
        warnings_add(target->warnings, "the new colours are shown in the source's colour space, "
                                       "not as sRGB; --srgb prevents that");
        is_relabelled = false;
    }
    *is_converted = source->is_cmyk || is_relabelled || (to_srgb && colour.origin != ORIGIN_NONE);
    if (!to_srgb && !*is_converted)
        return keep_space(&colour, target, metadata, err);

    warn_of_tags(&colour, target->warnings);
    metadata->profile.size = 0;
    if (*is_converted)
        metadata->png_colour.size = 0;
    return true;
}
