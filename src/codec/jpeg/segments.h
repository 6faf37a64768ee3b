/* A JPEG file is a row of segments: a marker, and for most markers a length and a payload. */
#pragma once

#include "codec/jpeg/markers.h"
#include "core/buffer.h"
#include "core/bytes.h"

/* What opens the payloads of the application segments. */
#define JFIF_ID LITERAL("JFIF\0")
#define EXIF_ID LITERAL("Exif\0") /* and one more byte, which varies */
#define XMP_NAMESPACE "http://ns.adobe.com/xap/1.0/"
#define XMP_ID LITERAL(XMP_NAMESPACE "\0")
#define EXTENDED_XMP_ID LITERAL("http://ns.adobe.com/xmp/extension/\0")
#define PROFILE_ID LITERAL("ICC_PROFILE\0")
#define PHOTOSHOP_ID LITERAL("Photoshop 3.0\0")
#define ADOBE_ID LITERAL("Adobe")

enum { JFIF_SIZE = 14, MAX_PROFILE_PARTS = 255 };

typedef struct {
    int marker;
    Bytes whole, payload;
} JpegSegment;

typedef struct {
    Bytes file;
    size_t at;
    size_t skipped; /* bytes passed over so far that belong to no segment */
} SegmentReader;

/* Starts after the file's signature. */
static inline SegmentReader segment_reader(Bytes file)
{
    return (SegmentReader){.file = file, .at = MARKER_SIZE};
}

/* Moves on to the next marker, past coded data, restart markers and stray bytes. False leaves the
 * reader at the end of the file. */
bool segment_seek(SegmentReader *reader);
/* Seeks, and reads a segment. False at the end of the file, even in mid-segment. */
bool segment_read(SegmentReader *reader, JpegSegment *segment);
/* The same, but false also at the first scan. */
bool segment_read_in_header(SegmentReader *reader, JpegSegment *segment);

/* How much of `data`, which follows a scan header, is coded data and restart markers. */
size_t coded_data_size(Bytes data);
/* An unfinished download may have its full size and end in zeros, which would decode. A few of them
 * may be real. */
Bytes without_zero_tail(Bytes file);

static inline bool segment_is(const JpegSegment *segment, int marker, Bytes id)
{
    return segment->marker == marker && bytes_start_with(segment->payload, id);
}

static inline bool marker_is_frame(int marker)
{
    return marker >= MARKER_SOF0 && marker <= MARKER_SOF15 && marker != MARKER_DHT &&
           marker != MARKER_JPG && marker != MARKER_DAC;
}

static inline bool marker_is_metadata(int marker)
{
    return (marker >= MARKER_APP0 && marker <= MARKER_APP15) || marker == MARKER_COM;
}

/* Appends the first EXIF in the file's header. Beyond 64 kB, it goes on in further segments that
 * have no TIFF header of their own, as ExifTool writes it. */
bool segments_join_exif(Bytes file, Buffer *exif, Error *err);

/* Appends a segment whose payload is `head`, then `body`: at most MAX_PAYLOAD together. */
bool segment_append(Buffer *out, int marker, Bytes head, Bytes body, Error *err);
/* Appends as many segments as `body` needs, each opening with `head`. */
bool segments_append(Buffer *out, int marker, Bytes head, Bytes body, Error *err);
