#include "codec/jpeg/other_segments.h"

#include "codec/jpeg/segments.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/ifd.h"
#include "codec/metadata/preview.h"
#include "codec/options.h"
#include "codec/sniff.h"

static bool read_comment(Bytes text, Metadata *metadata, Error *err)
{
    if (!segment_append(&metadata->texts, MARKER_COM, (Bytes){0}, text, err))
        return false;
    text.size = text.size ? strnlen((const char *)text.data, text.size) : 0;
    if (!metadata->comment.size)
        return buffer_append_bytes(&metadata->comment, text, err);
    metadata->has_more_text |= text.size > 0;
    return true;
}

static void check_exif(Bytes payload, Metadata *metadata)
{
    Bytes exif = bytes_after(payload, EXIF_LABEL.size);
    if (ifd_has_header(exif) && !bytes_start_with(buffer_bytes(&metadata->exif), exif))
        omit_second(&metadata->omissions, "EXIF");
}

static void check_xmp(Bytes payload, Metadata *metadata)
{
    if (!bytes_equal(buffer_bytes(&metadata->xmp), bytes_after(payload, XMP_ID.size)))
        omit_second(&metadata->omissions, "XMP");
}

/* FlashPix streams are the previews of Fujifilm's and Kodak's cameras, and sometimes a recording.
 */
static bool is_preview(const JpegSegment *segment)
{
    return (segment_is(segment, MARKER_APP0, JFIF_ID) && segment->payload.size > JFIF_SIZE + 2) ||
           segment_is(segment, MARKER_APP0, LITERAL("JFXX\0")) ||
           segment_is(segment, MARKER_APP2, LITERAL("FPXR\0"));
}

/* These tell how the old pixels were coded, or where the pictures after them lie. */
static bool is_obsolete(const JpegSegment *segment)
{
    enum { DUCKY_WITH_QUALITY_ALONE = 15 };
    return segment_is(segment, MARKER_APP0, JFIF_ID) ||
           segment_is(segment, MARKER_APP0, LITERAL("AVI1")) ||
           segment_is(segment, MARKER_APP14, ADOBE_ID) ||
           segment_is(segment, MARKER_APP13, LITERAL("Adobe_CM")) ||
           (segment_is(segment, MARKER_APP12, LITERAL("Ducky")) &&
            segment->payload.size <= DUCKY_WITH_QUALITY_ALONE) ||
           segment_is(segment, MARKER_APP2, LITERAL("MPF\0")) ||
           segment_is(segment, MARKER_APP2, LITERAL("urn:iso:std:iso:ts:21496")) || /* gain map */
           bytes_start_with(segment->payload, LITERAL("AROT\0")) || /* Apple's too */
           bytes_are_zero(segment->payload);
}

static bool read_unknown(const JpegSegment *segment, Metadata *metadata, Error *err)
{
    Omissions *omissions = &metadata->omissions;
    if (segment_is(segment, MARKER_APP2, LITERAL("FPXR\0")) &&
        bytes_find(segment->payload, LITERAL("WAVEfmt ")))
        omit(omissions, "FlashPix sound", "it is stored with a preview");
    else if (is_preview(segment))
        omissions->preview = true;
    else if (segment_is(segment, MARKER_APP11, LITERAL("JP")))
        omit_content_credentials(omissions);
    else if (!is_obsolete(segment))
        return buffer_append_bytes(&metadata->unknown, segment->whole, err);
    return true;
}

static bool read_segment(const JpegSegment *segment, unsigned keep, Metadata *metadata, Error *err)
{
    Bytes payload = segment->payload;
    if (segment->marker == MARKER_COM)
        return !(keep & KEEP_TEXT) || read_comment(payload, metadata, err);
    if (segment_is(segment, MARKER_APP13, PHOTOSHOP_ID))
        return !(keep & (KEEP_TEXT | KEEP_COPYRIGHT | KEEP_DATE)) ||
               buffer_append_bytes(&metadata->photoshop, bytes_after(payload, PHOTOSHOP_ID.size),
                                   err);
    if (segment_is(segment, MARKER_APP1, EXIF_ID)) {
        if (keep & KEEP_EXIF)
            check_exif(payload, metadata);
    } else if (segment_is(segment, MARKER_APP1, XMP_ID)) {
        if (keep & KEEP_XMP)
            check_xmp(payload, metadata);
    } else if (keeps_whole(keep, KEEP_ALL) && !segment_is(segment, MARKER_APP1, EXTENDED_XMP_ID) &&
               !segment_is(segment, MARKER_APP2, PROFILE_ID)) {
        return read_unknown(segment, metadata, err);
    }
    return true;
}

bool jpeg_read_other_segments(Bytes file, unsigned keep, Metadata *metadata, Error *err)
{
    /* Comments may also stand between scans and after them, which takes a pass over the file. */
    int last = keep & KEEP_TEXT ? MARKER_EOI : MARKER_SOS;
    SegmentReader reader = segment_reader(file);
    JpegSegment segment = {0};
    size_t size = 0;
    while (segment_read(&reader, &segment) && segment.marker != last &&
           segment.marker != MARKER_SOI) {
        if (!marker_is_metadata(segment.marker))
            continue;
        if ((size += segment.whole.size) > MAX_METADATA_BYTES)
            return metadata_over_limit(err);
        if (!read_segment(&segment, keep, metadata, err))
            return false;
    }
    /* A picture may spread over many segments, and only their maker could tell which. */
    if (preview_is_within(buffer_bytes(&metadata->unknown))) {
        metadata->unknown.size = 0;
        omit(&metadata->omissions, "vendor's data", "it holds the picture as it was");
    }
    if (keeps_whole(keep, KEEP_ALL) && segment.marker == MARKER_EOI)
        warn_of_trailer(metadata->omissions.warnings, sniff_trailer(bytes_after(file, reader.at)));
    return true;
}
