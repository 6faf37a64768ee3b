/* The chunks that hold a keyword and a value, perhaps compressed: tEXt, zTXt, iTXt and iCCP. */
#pragma once

#include "codec/png/chunk.h"

#define XMP_KEYWORD "XML:com.adobe.xmp"
#define COMMENT_KEYWORD "Comment"

typedef enum {
    TEXT_DAMAGED,
    TEXT_PLAIN,
    TEXT_PROFILE,
    TEXT_EXIF,
    TEXT_XMP,
    TEXT_OPAQUE, /* a block of some other metadata, which may hold anything */
} TextKind;

typedef struct {
    TextKind kind;
    const char *keyword;
    Bytes value; /* unpacked */
} Text;

/* Reads the chunks of one file. All zeros is ready for use. */
typedef struct {
    struct libdeflate_decompressor *inflater;
    Buffer inflated, decoded;
    size_t counted; /* the file's metadata so far, unpacked */
} TextReader;

bool chunk_has_text(const Chunk *chunk);
/* Fails once the file's metadata is past its limit. */
bool text_reader_count(TextReader *reader, size_t size, Error *err);
/* Counts the value, which lasts until the next is read. */
bool text_read(TextReader *reader, const Chunk *chunk, Text *text, Error *err);
void text_reader_free(TextReader *reader);
