#include "codec/jpeg/segments.h"

#include "codec/metadata/exif.h"
#include "codec/metadata/ifd.h"
#include "core/byte_order.h"

/* Every other byte after 0xff is stuffing, a restart marker, or reserved and so taken for stray. */
static bool starts_segment(int marker)
{
    return (marker >= MARKER_SOF0 && marker <= MARKER_SOF15) ||
           (marker >= MARKER_SOI && marker <= MARKER_APP15) || marker == MARKER_JPEG_LS ||
           marker == MARKER_COM;
}

/* How far coded data surely has no marker. Stuffed bytes are too common to stop at each. */
static size_t plain_size(const uint8_t *data, size_t size)
{
    enum { CHUNK = 64 };
    size_t at = 0;
    for (; at + CHUNK < size; at += CHUNK) {
        uint8_t after_prefixes = 0;
        for (size_t i = 0; i < CHUNK; i++)
            after_prefixes |= (uint8_t)(data[at + i + 1] & -(data[at + i] == 0xff));
        if (after_prefixes)
            break;
    }
    return at;
}

bool segment_seek(SegmentReader *reader)
{
    const uint8_t *data = reader->file.data;
    size_t size = reader->file.size;
    while (reader->at + MARKER_SIZE <= size) {
        const uint8_t *here = data + reader->at;
        if (here[0] == 0xff && starts_segment(here[1]))
            return true;
        size_t left = size - reader->at - 1, plain = plain_size(here + 1, left);
        const uint8_t *next = memchr(here + 1 + plain, 0xff, left - plain);
        size_t distance = (size_t)((next ? next : data + size) - here);
        bool is_fill = here[0] == 0xff && here[1] == 0xff;
        reader->skipped += is_fill ? 0 : distance;
        reader->at += distance;
    }
    reader->at = size;
    return false;
}

bool segment_read(SegmentReader *reader, JpegSegment *segment)
{
    if (!segment_seek(reader))
        return false;
    Bytes rest = {reader->file.data + reader->at, reader->file.size - reader->at};
    int marker = rest.data[1];
    size_t size = MARKER_SIZE;
    if (marker != MARKER_SOI && marker != MARKER_EOI) {
        if (rest.size < MARKER_SIZE + LENGTH_SIZE)
            return false;
        size += max_size(load_be16(rest.data + MARKER_SIZE), LENGTH_SIZE);
    }
    if (size > rest.size)
        return false;
    Bytes whole = {rest.data, size};
    *segment = (JpegSegment){marker, whole, bytes_after(whole, MARKER_SIZE + LENGTH_SIZE)};
    reader->at += size;
    return true;
}

bool segment_read_in_header(SegmentReader *reader, JpegSegment *segment)
{
    return segment_read(reader, segment) && segment->marker != MARKER_SOS;
}

size_t coded_data_size(Bytes data)
{
    for (size_t at = 0; at < data.size; at++) {
        const uint8_t *escape = memchr(data.data + at, 0xff, data.size - at);
        if (!escape)
            break;
        size_t escape_at = (size_t)(escape - data.data);
        for (at = escape_at; at < data.size && data.data[at] == 0xff;)
            at++;
        int code = at < data.size ? data.data[at] : MARKER_EOI;
        if (code != 0 && (code < MARKER_RST0 || code > MARKER_RST7))
            return escape_at;
    }
    return data.size;
}

bool segments_join_exif(Bytes file, Buffer *exif, Error *err)
{
    SegmentReader reader = segment_reader(file);
    for (JpegSegment segment; segment_read_in_header(&reader, &segment);) {
        if (!segment_is(&segment, MARKER_APP1, EXIF_ID))
            continue;
        Bytes part = bytes_after(segment.payload, EXIF_LABEL.size);
        if (exif->size && ifd_has_header(part))
            break;
        if (!buffer_append_bytes(exif, part, err))
            return false;
    }
    return true;
}

bool segment_append(Buffer *out, int marker, Bytes head, Bytes body, Error *err)
{
    uint8_t start[MARKER_SIZE + LENGTH_SIZE] = {0xff, (uint8_t)marker};
    store_be16(start + MARKER_SIZE, (unsigned)(LENGTH_SIZE + head.size + body.size));
    return buffer_append(out, start, sizeof start, err) && buffer_append_bytes(out, head, err) &&
           buffer_append_bytes(out, body, err);
}

bool segments_append(Buffer *out, int marker, Bytes head, Bytes body, Error *err)
{
    while (body.size) {
        Bytes part = {body.data, min_size(body.size, MAX_PAYLOAD - head.size)};
        if (!segment_append(out, marker, head, part, err))
            return false;
        body = bytes_after(body, part.size);
    }
    return true;
}

Bytes without_zero_tail(Bytes file)
{
    enum { CREDIBLE_ZEROS = 32 };
    size_t size = file.size;
    while (size && file.data[size - 1] == 0)
        size--;
    return (Bytes){file.data, min_size(file.size, size + CREDIBLE_ZEROS)};
}
