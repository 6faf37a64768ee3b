/* The chunks of a WebP file. libwebpdemux would refuse a complete picture for a wrong flag or for
 * metadata that is cut short, and cannot list the chunks that it does not know. */
#pragma once

#include "codec/metadata/plain_parts.h"
#include "core/bytes.h"

enum { RIFF_CHUNK_HEAD_SIZE = 8, RIFF_HEADER_SIZE = 12 };

typedef struct {
    Bytes whole; /* from its type to the end of its data, without the padding */
    Bytes data;
    bool is_cut;
} RiffChunk;

/* What the RIFF header counts as the file's chunks, as far as the file goes. */
Bytes riff_chunks(Bytes file);
/* Takes the first chunk off `rest`. It leaves alone what is no chunk. */
bool riff_next(Bytes *rest, RiffChunk *chunk);

static inline bool riff_is(const RiffChunk *chunk, const char type[4])
{
    return memcmp(chunk->whole.data, type, 4) == 0;
}

/* Whether the chunk is none of those that the format defines. */
bool riff_is_unknown(const RiffChunk *chunk);

typedef struct {
    Shape canvas;
    Rect place;  /* of the first frame on the canvas */
    Bytes frame; /* its chunks, which libwebp takes as they are */
    size_t frame_count;
    bool is_lossless;
    bool frame_is_cut;
    bool lacks_end; /* there are fewer chunks than the header says */
    PlainParts parts;
    size_t other_size; /* of the unknown chunks */
    Bytes trailer;
} WebpLayout;

bool webp_layout_read(Bytes file, WebpLayout *layout, Error *err);

/* Metadata as the chunks that go around a picture's. */
typedef struct {
    Buffer before, after;
    uint8_t flags; /* that announce them */
} WebpWrapping;

bool webp_wrapping_make(const Metadata *metadata, WebpWrapping *wrapping, Error *err);
/* `bare` is a file without metadata, as libwebp writes it. */
bool webp_wrap(Bytes bare, const WebpWrapping *wrapping, Buffer *file, Error *err);
