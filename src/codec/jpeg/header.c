#include "codec/jpeg/header.h"

#include "codec/metadata/exif.h"
#include "core/byte_order.h"

/* The low bits of a frame's marker. */
enum {
    FRAME_KIND = 3,
    FRAME_PROGRESSIVE = 2,
    FRAME_LOSSLESS = 3,
    FRAME_HIERARCHICAL = 4,
    FRAME_ARITHMETIC = 8
};
enum { MAX_FACTOR = 4, ADOBE_TRANSFORM_AT = 11 };

static bool damaged(Error *err, const char *cause)
{
    return error_set(err, ERR_INPUT, "damaged JPEG: %s", cause);
}

static bool check_frame_kind(int marker, int precision, int component_count, Error *err)
{
    if (marker & FRAME_HIERARCHICAL)
        return error_set(err, ERR_INPUT, "hierarchical JPEG is not supported");
    if ((marker & FRAME_KIND) == FRAME_LOSSLESS)
        return error_set(err, ERR_INPUT, "lossless JPEG is not supported");
    if (precision != 8)
        return error_set(err, ERR_INPUT, "%d-bit JPEG is not supported", precision);
    if (component_count != 1 && component_count != 3 && component_count != 4)
        return error_set(err, ERR_INPUT, "JPEG with %d components is not supported",
                         component_count);
    return true;
}

static bool parse_frame(JpegHeader *header, const JpegSegment *segment, Error *err)
{
    enum { FIXED_SIZE = 6, COMPONENT_SIZE = 3 };
    const uint8_t *data = segment->payload.data;
    size_t size = segment->payload.size;
    if (header->component_count)
        return damaged(err, "it has two frame headers");
    if (size < FIXED_SIZE || size != FIXED_SIZE + (size_t)data[5] * COMPONENT_SIZE)
        return damaged(err, "its frame header has the wrong length");
    if (!check_frame_kind(segment->marker, data[0], data[5], err))
        return false;

    header->progressive = (segment->marker & FRAME_KIND) == FRAME_PROGRESSIVE;
    header->arithmetic = segment->marker & FRAME_ARITHMETIC;
    header->height = (int)load_be16(data + 1);
    header->width = (int)load_be16(data + 3);
    header->component_count = data[5];
    if (header->width == 0)
        return damaged(err, "its width is 0");
    if (header->height == 0)
        return error_set(err, ERR_INPUT,
                         "JPEG with height 0, to be given by a DNL marker, is not supported");

    data += FIXED_SIZE;
    for (int i = 0; i < header->component_count; i++, data += COMPONENT_SIZE) {
        Component component = {data[0], data[1] >> 4, data[1] & 15, data[2]};
        if (min_int(component.h_factor, component.v_factor) < 1 ||
            max_int(component.h_factor, component.v_factor) > MAX_FACTOR)
            return damaged(err, "its sampling factors are out of range");
        header->components[i] = component;
    }
    return true;
}

static bool parse_quantisers(JpegHeader *header, Bytes rest)
{
    while (rest.size) {
        int slot = rest.data[0] & 15;
        bool is_wide = rest.data[0] >> 4;
        size_t size = 1 + (is_wide ? 2 * BLOCK_SIZE : BLOCK_SIZE);
        if (slot >= TABLE_SLOTS || size > rest.size)
            return false;
        header->quantisers[slot] = is_wide ? NULL : rest.data + 1;
        rest = bytes_after(rest, size);
    }
    return true;
}

static bool parse_huffman_tables(JpegHeader *header, Bytes rest)
{
    enum { MAX_SYMBOLS = 256 };
    while (rest.size > MAX_CODE_BITS) {
        HuffmanSpec *slots = rest.data[0] & AC_FLAG ? header->ac : header->dc;
        int slot = rest.data[0] & ~AC_FLAG;
        size_t symbols = 0;
        for (int length = 1; length <= MAX_CODE_BITS; length++)
            symbols += rest.data[length];
        size_t size = MAX_CODE_BITS + symbols;
        if (slot >= TABLE_SLOTS || symbols > MAX_SYMBOLS || 1 + size > rest.size)
            return false;
        slots[slot] = (HuffmanSpec){rest.data + 1, size};
        rest = bytes_after(rest, 1 + size);
    }
    return rest.size == 0;
}

bool jpeg_parse_table(JpegHeader *header, const JpegSegment *segment)
{
    if (load_be16(segment->whole.data + MARKER_SIZE) < LENGTH_SIZE)
        return false;
    if (segment->marker == MARKER_DQT)
        return parse_quantisers(header, segment->payload);
    if (segment->marker == MARKER_DHT)
        return parse_huffman_tables(header, segment->payload);
    if (segment->marker != MARKER_DRI || segment->payload.size != 2)
        return false;
    header->restart_interval = (int)load_be16(segment->payload.data);
    return true;
}

static void note_metadata(JpegHeader *header, const JpegSegment *segment)
{
    Bytes payload = segment->payload;
    header->metadata_size += segment->whole.size;
    if (segment_is(segment, MARKER_APP0, JFIF_ID) && payload.size >= JFIF_SIZE) {
        header->has_jfif = true;
    } else if (segment_is(segment, MARKER_APP14, ADOBE_ID) && payload.size > ADOBE_TRANSFORM_AT) {
        header->has_adobe = true;
        header->adobe_transform = payload.data[ADOBE_TRANSFORM_AT];
    } else if (segment_is(segment, MARKER_APP2, PROFILE_ID)) {
        header->has_profile = true;
    } else if (segment_is(segment, MARKER_APP1, EXIF_ID)) {
        header->has_split_exif = header->exif.size;
        if (!header->has_split_exif)
            header->exif = bytes_after(payload, EXIF_LABEL.size);
    }
}

static bool parse_segment(JpegHeader *header, const JpegSegment *segment, Error *err)
{
    if (marker_is_metadata(segment->marker)) {
        note_metadata(header, segment);
        return header->metadata_size <= MAX_METADATA_BYTES || metadata_over_limit(err);
    }
    if (marker_is_frame(segment->marker))
        return parse_frame(header, segment, err);
    if (segment->marker == MARKER_JPEG_LS)
        return error_set(err, ERR_INPUT, "JPEG-LS is not supported");
    if (segment->marker == MARKER_EOI)
        return damaged(err, "it ends before any picture data");
    /* Reading on could pass off an embedded thumbnail as the picture. */
    if (segment->marker == MARKER_SOI)
        return damaged(err, "a second picture starts within its header");
    header->irregular |= !jpeg_parse_table(header, segment);
    return true;
}

bool jpeg_parse_header(SegmentReader *reader, JpegHeader *header, Error *err)
{
    *header = (JpegHeader){0};
    JpegSegment segment;
    while (segment_read(reader, &segment)) {
        if (segment.marker == MARKER_SOS) {
            header->first_scan = segment;
            return header->component_count || damaged(err, "it has no frame header");
        }
        if (!parse_segment(header, &segment, err))
            return false;
    }
    return error_set(err, ERR_INPUT, "truncated JPEG: the file ends within its header");
}

bool jpeg_parse_scan_header(Bytes payload, ScanHeader *scan)
{
    enum { FIXED_SIZE = 4, COMPONENT_SIZE = 2 };
    int count = payload.size ? payload.data[0] : 0;
    if (count < 1 || count > MAX_COMPONENTS_READ ||
        payload.size != FIXED_SIZE + (size_t)count * COMPONENT_SIZE)
        return false;
    const uint8_t *data = payload.data + 1;
    scan->component_count = count;
    for (int i = 0; i < count; i++, data += COMPONENT_SIZE) {
        scan->components[i].id = data[0];
        scan->components[i].dc_slot = data[1] >> 4;
        scan->components[i].ac_slot = data[1] & 15;
    }
    scan->first = data[0];
    scan->last = data[1];
    scan->high_bit = data[2] >> 4;
    scan->low_bit = data[2] & 15;
    return true;
}
