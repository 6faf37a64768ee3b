#include "codec/metadata/preview.h"

#include "core/byte_order.h"
#include "core/bytes.h"

enum { MARKER_SIZE = 2, SEGMENT_HEAD_SIZE = 4, MAX_HEADER_SEGMENTS = 64 };
enum { FIRST_FRAME_MARKER = 0xc0, LAST_FRAME_MARKER = 0xc3, SCAN_MARKER = 0xda };

/* Where the scan starts, or 0. Chance bytes do not form a chain of segments that leads to one. */
static size_t find_scan(Bytes jpeg)
{
    bool has_frame = false;
    size_t at = MARKER_SIZE;
    for (int i = 0; i < MAX_HEADER_SEGMENTS; i++) {
        if (at + SEGMENT_HEAD_SIZE > jpeg.size || jpeg.data[at] != 0xff)
            return 0;
        int marker = jpeg.data[at + 1];
        if (marker == SCAN_MARKER)
            return has_frame ? at : 0;
        has_frame |= marker >= FIRST_FRAME_MARKER && marker <= LAST_FRAME_MARKER;
        at += MARKER_SIZE + load_be16(jpeg.data + at + MARKER_SIZE);
    }
    return 0;
}

Bytes preview_find_jpeg(Bytes bytes)
{
    /* Minolta and Sony overwrite the first byte of the signature, so it is not looked at. */
    for (const uint8_t *found; (found = bytes_find(bytes_after(bytes, 1), LITERAL("\xd8\xff")));) {
        bytes = bytes_after(bytes, (size_t)(found - 1 - bytes.data));
        size_t scan_at = find_scan(bytes);
        if (scan_at) {
            const uint8_t *end = bytes_find(bytes_after(bytes, scan_at), LITERAL("\xff\xd9"));
            return end ? (Bytes){bytes.data, (size_t)(end - bytes.data) + MARKER_SIZE} : bytes;
        }
        bytes = bytes_after(bytes, 1);
    }
    return (Bytes){0};
}

bool preview_is_within(Bytes bytes)
{
    return preview_find_jpeg(bytes).size || bytes_find(bytes, LITERAL("\x89PNG\r\n\x1a\n"));
}
