#include "codec/metadata/plain_parts.h"

const MetadataRoom plain_metadata_room = {
    .exif = SIZE_MAX, .xmp = SIZE_MAX, .density_needs_exif = true};

bool plain_parts_note(const PlainParts *parts, Probe *probe, Error *err)
{
    probe->exif = parts->exif;
    probe->colour.has_profile = parts->profile.size > 0;
    probe->metadata_size += parts->profile.size + parts->exif.size + parts->xmp.size;
    return probe->metadata_size <= MAX_METADATA_BYTES || metadata_over_limit(err);
}

bool plain_parts_read(const PlainParts *parts, unsigned keep, Metadata *metadata, Error *err)
{
    return buffer_append_bytes(&metadata->profile, parts->profile, err) &&
           (!(keep & KEEP_EXIF) || buffer_append_bytes(&metadata->exif, parts->exif, err)) &&
           (!(keep & KEEP_XMP) || buffer_append_bytes(&metadata->xmp, parts->xmp, err));
}
