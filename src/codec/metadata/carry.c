#include "codec/metadata/carry.h"

#include "codec/colour/colour.h"
#include "codec/formats.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/xmp.h"

enum { FIRST_TRANSPOSED_ORIENTATION = 5 };

bool read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                   Error *err)
{
    metadata_clear(metadata);
    if (probe->format && !probe->format->read_metadata(probe, keep, metadata, warnings, err))
        return false;

    Bytes profile = profile_checked(buffer_bytes(&metadata->profile));
    if (profile.size == 0 && metadata->profile.size)
        warn_of_damaged(warnings, "colour profile");
    metadata->profile.size = profile.size;
    return true;
}

static bool is_converted(const ReadOptions *reading, const Probe *source, const Metadata *metadata)
{
    return source->is_cmyk || (reading->to_srgb && metadata->profile.size);
}

static bool is_transposed(const ReadOptions *reading, const Probe *source)
{
    return source->orientation >= FIRST_TRANSPOSED_ORIENTATION && !reading->ignore_orientation;
}

static Density carried_density(const ReadOptions *reading, const Target *target, Density density)
{
    const Probe *source = target->source;
    uint32_t given = (uint32_t)target->options->density;
    if (given)
        return (Density){DENSITY_PER_INCH, given, given};
    if (density.x == 0)
        density = exif_density(source->exif);
    if (is_transposed(reading, source))
        return (Density){density.unit, density.y, density.x};
    return density;
}

static void carry_xmp(const Target *target, const MetadataEdits *edits, Buffer *xmp)
{
    if (xmp_rewrite(xmp, edits))
        return;
    xmp->size = 0;
    warn_of_damaged(target->warnings, "XMP");
}

bool carry_metadata(const ReadOptions *reading, const Target *target, Metadata *metadata,
                    Error *err)
{
    const Probe *source = target->source;
    unsigned keep = target->options->keep;
    bool only_position = (keep & (KEEP_GPS | KEEP_EXIF | KEEP_XMP)) == KEEP_GPS;
    if (!read_metadata(source, keep | (only_position ? KEEP_EXIF : 0), metadata, target->warnings,
                       err))
        return false;

    MetadataEdits edits = {.shape = target->shape,
                           .upright = !reading->ignore_orientation,
                           .transposed = is_transposed(reading, source),
                           .keep_position = keep & KEEP_GPS,
                           .only_position = only_position,
                           .is_srgb = is_converted(reading, source, metadata),
                           .density = target->options->density};
    if (edits.is_srgb)
        metadata->png_colour.size = 0;
    if (edits.is_srgb ||
        !profile_suits(buffer_bytes(&metadata->profile), (PixelLayout)target->shape.channels))
        metadata->profile.size = 0;
    metadata->density = carried_density(reading, target, metadata->density);

    carry_xmp(target, &edits, &metadata->xmp);
    carry_xmp(target, &edits, &metadata->extended_xmp);
    if (metadata->extended_xmp.size && target->format != &format_jpeg)
        warnings_add(target->warnings, "extended XMP was left out: only JPEG holds it");
    return exif_rewrite(&metadata->exif, &edits, target->warnings, err);
}
