/* What the GPU needs to know of a PNG that it can take: not interlaced, with samples of whole bytes
 * that are wanted as they are stored, and with nothing amiss outside the data of its IDAT chunks.
 */
#pragma once

#include "core/image.h"

/* The GPU counts positions in the stream in bits, and in 31 of them. */
enum { MAX_STREAM_BYTES = 255 << 20 };

typedef struct PngStream {
    Shape shape;
    Bytes chunks; /* all IDAT chunks, whole and in a row */
    size_t chunk_count;
    size_t size; /* of their data, which is one zlib stream */
} PngStream;
