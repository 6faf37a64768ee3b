#include "codec/isobmff/container_probe.h"

#include "codec/colour/colorimetry.h"
#include "codec/format.h"
#include "codec/picture_size.h"
#include "codec/truncation.h"

bool container_open(const ReadOptions *options, const Probe *probe, HeifContainer *container,
                    Warnings *warnings, Error *err)
{
    return container_read(probe, container, err) &&
           check_picture_size(container->stored, options->max_pixels, MAX_SIDE, err) &&
           check_picture_size(container->tile, options->max_pixels, MAX_SIDE, err) &&
           (!container->truncation || tolerate_truncation(options, probe->format->name,
                                                          container->truncation, warnings, err));
}

size_t coded_planes_size(const CodedPicture *coded, Shape size)
{
    size_t halves = (has_alpha(coded->shape.channels) ? 4 : 2) + (size_t)coded->chroma_halves;
    return size_mul(shape_pixels(padded_to_blocks(size)), coded->depth > 8 ? 2 * halves : halves) /
           2;
}

Shape padded_to_blocks(Shape size)
{
    enum { LARGEST_BLOCK = 128 };
    size.width = (int)round_up((size_t)size.width, LARGEST_BLOCK);
    size.height = (int)round_up((size_t)size.height, LARGEST_BLOCK);
    return size;
}

/* The decoders widen a narrow range. Writers that know nothing of the colours leave zeros. */
static CodePoints as_decoded(CodePoints nclx)
{
    enum { UNSPECIFIED = 2 };
    CodePoints points = {.primaries = nclx.primaries ? nclx.primaries : UNSPECIFIED,
                         .transfer = nclx.transfer ? nclx.transfer : UNSPECIFIED};
    points.given =
        nclx.given && (points.primaries != UNSPECIFIED || points.transfer != UNSPECIFIED);
    return points;
}

static bool is_hdr(CodePoints points)
{
    Colorimetry colorimetry;
    return points.given && colorimetry_from_code_points(points, &colorimetry) &&
           colorimetry_hdr_name(&colorimetry);
}

static void note_losses(const HeifContainer *container, const CodedPicture *coded, Probe *probe,
                        Warnings *warnings)
{
    const char *name = probe->format->name;
    probe->loss = is_hdr(probe->colour.code_points) ? "HDR" : container->extras;
    if (coded->depth > 8) {
        probe->loss = "bit depth";
        probe->is_scaled = true;
        warnings_add(warnings, "%d-bit samples scaled to 8 bits", coded->depth);
    }
    if (coded->is_animated) {
        probe->loss = "animation frames";
        warnings_add(warnings, "animated %s: only its first picture is used", name);
    } else if (container->has_other_pictures) {
        warnings_add(warnings, "%s with several pictures: only its primary one is used", name);
    }
}

bool container_describe(const HeifContainer *container, const CodedPicture *coded, Probe *probe,
                        Warnings *warnings, Error *err)
{
    if (!plain_parts_note(&container->parts, probe, err))
        return false;
    Rect crop = framing_crop(&container->framing, coded->shape.width, coded->shape.height);
    probe->shape = (Shape){crop.width, crop.height, coded->shape.channels};
    probe->orientation = container->framing.orientation;
    probe->colour.has_profile |= coded->has_profile;
    /* Here the profile comes first, but one beside HDR's code points is a mere stand-in. */
    CodePoints points = as_decoded(coded->nclx);
    if (!points.given)
        points = as_decoded(container->hevc.colour);
    if (!probe->colour.has_profile || is_hdr(points))
        probe->colour.code_points = points;
    note_losses(container, coded, probe, warnings);
    return true;
}

bool container_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata,
                             Warnings *warnings, Error *err)
{
    static const char reason[] = "it is cut short, compressed, in pieces or a second one";
    HeifContainer container;
    if (!container_read(probe, &container, err))
        return false;
    Omissions *omissions = &metadata->omissions;
    metadata->density = container.aspect;
    omissions->preview |= container.has_thumbnail;
    if ((keep & KEEP_EXIF) && container.has_unread_exif)
        omit(omissions, "EXIF", reason);
    if ((keep & KEEP_XMP) && container.has_unread_xmp)
        omit(omissions, "XMP", reason);
    if ((keep & KEEP_TEXT) && container.has_captions)
        omit(omissions, "description", "it is in neither EXIF nor XMP");
    if (keeps_whole(keep, KEEP_ALL) && container.has_other_metadata)
        omit(omissions, "vendor's data", "it is neither EXIF nor XMP");
    if (keeps_whole(keep, KEEP_ALL) && container.has_credentials)
        omit_content_credentials(omissions);
    if (keeps_whole(keep, KEEP_ALL) && container.extras)
        warnings_add(warnings, "what the file holds beside its picture was left out: %s",
                     container.extras);
    return plain_parts_read(&container.parts, keep, metadata, err);
}
