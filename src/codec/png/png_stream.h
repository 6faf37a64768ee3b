/* What the GPU needs to know of a PNG that it can take: not interlaced, with samples of whole bytes
 * that need no converting, and with nothing amiss outside the data of its IDAT chunks.
 */
#pragma once

#include "core/image.h"

/* The GPU counts the stream's bits in a 31-bit number. */
enum { MAX_STREAM_BYTES = 255 << 20 };

typedef struct PngStream {
    Shape shape;
    Bytes chunks; /* all IDAT chunks, whole and in a row */
    size_t chunk_count;
    size_t size; /* of their data, which is one zlib stream */
} PngStream;
