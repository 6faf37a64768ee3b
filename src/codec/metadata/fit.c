#include "codec/metadata/fit.h"

#include <stdio.h>

static void omit_for_format(const Target *target, Omissions *omissions, const char *name)
{
    char reason[64];
    snprintf(reason, sizeof reason, "%s cannot hold it", target->format->name);
    omit(omissions, name, reason);
}

static void fit_part(const Target *target, Omissions *omissions, Buffer *part, size_t room,
                     const char *name)
{
    if (part->size <= room)
        return;
    part->size = 0;
    if (room == 0) {
        omit_for_format(target, omissions, name);
        return;
    }
    warn_of_too_large(omissions->warnings, name, target->format->name);
    note_loss(omissions, name);
}

/* A format can hold its own texts, and as much EXIF as it did. */
static void fit_to_other_format(const Target *target, const MetadataRoom *room, Metadata *metadata)
{
    Omissions *omissions = &metadata->omissions;
    metadata->texts.size = 0;
    if (metadata->has_more_text)
        omit_for_format(target, omissions, "text other than the first comment");
    fit_part(target, omissions, &metadata->comment, room->comment, "comment");
    fit_part(target, omissions, &metadata->exif, room->exif, "EXIF");
}

void fit_metadata(const Target *target, Metadata *metadata)
{
    static const MetadataRoom no_room;
    const MetadataRoom *given = target->format->encoder->metadata_room;
    const MetadataRoom *room = given ? given : &no_room;
    Omissions *omissions = &metadata->omissions;
    bool is_same_format = target->format == target->source->format;
    if (!is_same_format)
        fit_to_other_format(target, room, metadata);
    fit_part(target, omissions, &metadata->xmp, room->xmp, "XMP");
    fit_part(target, omissions, &metadata->photoshop, room->photoshop, "IPTC");
    if (metadata->extended_xmp.size > room->extended_xmp) {
        metadata->extended_xmp.size = 0;
        omit(omissions, "extended XMP", "only JPEG holds it");
    }
    /* Nobody can say what it would give away in a copy. In place, it would be lost for good. */
    if (metadata->unknown.size && !(is_same_format && target->options->in_place)) {
        metadata->unknown.size = 0;
        omit(omissions, "vendor's data", "only --in-place keeps it");
    }
}
