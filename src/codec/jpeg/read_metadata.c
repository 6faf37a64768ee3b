#include "codec/jpeg/jpeg_codec.h"
#include "codec/jpeg/other_segments.h"
#include "codec/jpeg/segments.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/xmp.h"
#include "core/byte_order.h"

/* Finds the next segment of one kind, and gives what follows its identifier. */
static bool next_body(SegmentReader *reader, int marker, Bytes id, Bytes *body)
{
    JpegSegment segment;
    while (segment_read_in_header(reader, &segment)) {
        if (segment_is(&segment, marker, id)) {
            *body = bytes_after(segment.payload, id.size);
            return true;
        }
    }
    return false;
}

static Density read_density(Bytes file)
{
    enum { UNIT_AT = 2, X_AT = 3, Y_AT = 5, END = 7 };
    SegmentReader reader = segment_reader(file);
    Bytes jfif;
    if (!next_body(&reader, MARKER_APP0, JFIF_ID, &jfif) || jfif.size < END ||
        jfif.data[UNIT_AT] > DENSITY_PER_CENTIMETRE)
        return (Density){0};
    Density density = {jfif.data[UNIT_AT], load_be16(jfif.data + X_AT),
                       load_be16(jfif.data + Y_AT)};
    bool says_nothing =
        !density.x || !density.y || (density.unit == DENSITY_ASPECT && density.x == density.y);
    return says_nothing ? (Density){0} : density;
}

/* Each part opens with its number, from 1, and the number of parts. They may come in any order. */
static bool read_profile(Bytes file, Buffer *profile, Warnings *warnings, Error *err)
{
    SegmentReader reader = segment_reader(file);
    Bytes part;
    if (!next_body(&reader, MARKER_APP2, PROFILE_ID, &part))
        return true;
    int count = part.size >= 2 ? part.data[1] : 0;
    Bytes parts[1 + MAX_PROFILE_PARTS] = {0};
    do {
        if (part.size >= 2 && !parts[part.data[0]].data)
            parts[part.data[0]] = part;
    } while (next_body(&reader, MARKER_APP2, PROFILE_ID, &part));

    for (int number = 1; number <= max_int(count, 1); number++) {
        if (!parts[number].data) {
            warn_of_damaged(warnings, "colour profile");
            profile->size = 0;
            return true;
        }
        if (!buffer_append_bytes(profile, bytes_after(parts[number], 2), err))
            return false;
    }
    return true;
}

/* Each part opens with the whole's identifier and size, and its own offset. */
static bool read_extended_xmp(Bytes file, Metadata *metadata, Error *err)
{
    enum { SIZE_AT = XMP_GUID_SIZE, OFFSET_AT = SIZE_AT + 4, TEXT_AT = OFFSET_AT + 4 };
    Buffer *whole = &metadata->extended_xmp;
    Bytes guid = xmp_extension_guid(buffer_bytes(&metadata->xmp));
    size_t size = 0, found = 0;
    SegmentReader reader = segment_reader(file);
    for (Bytes part; guid.size && next_body(&reader, MARKER_APP1, EXTENDED_XMP_ID, &part);) {
        if (part.size <= TEXT_AT || !bytes_start_with(part, guid))
            continue;
        if (size == 0) {
            size =
                min_size(load_be32(part.data + SIZE_AT), min_size(file.size, MAX_METADATA_BYTES));
            if (!buffer_reset(whole, size, err))
                return false;
            memset(whole->data, 0, size);
        }
        Bytes text = bytes_after(part, TEXT_AT);
        size_t offset = load_be32(part.data + OFFSET_AT);
        if (size_add(offset, text.size) <= size) {
            memcpy(whole->data + offset, text.data, text.size);
            found += text.size;
        }
    }
    if (found != size) {
        omit_damaged(&metadata->omissions, "XMP");
        whole->size = 0;
    }
    return true;
}

static bool read_xmp(Bytes file, Metadata *metadata, Error *err)
{
    SegmentReader reader = segment_reader(file);
    Bytes packet;
    if (!next_body(&reader, MARKER_APP1, XMP_ID, &packet))
        return true;
    return buffer_append_bytes(&metadata->xmp, packet, err) &&
           read_extended_xmp(file, metadata, err);
}

static bool read_exif(Bytes file, unsigned keep, Metadata *metadata, Error *err)
{
    if (!segments_join_exif(file, &metadata->exif, err))
        return false;
    if (metadata->density.x == 0)
        metadata->density = exif_density(buffer_bytes(&metadata->exif));
    if (!(keep & KEEP_EXIF))
        metadata->exif.size = 0;
    return true;
}

bool jpeg_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err)
{
    Bytes file = probe->file;
    metadata->density = read_density(file);
    if (!read_profile(file, &metadata->profile, warnings, err))
        return false;
    if (((keep & KEEP_EXIF) || probe->jpeg.has_split_exif) && !read_exif(file, keep, metadata, err))
        return false;
    if ((keep & KEEP_XMP) && !read_xmp(file, metadata, err))
        return false;
    return !keep || jpeg_read_other_segments(file, keep, metadata, err);
}
