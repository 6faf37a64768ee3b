/* PNG's container: a signature, then chunks of length, type, data and checksum. */
#pragma once

#include "core/buffer.h"

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_TYPE_AT = 4,
    CHUNK_TYPE_SIZE = 4,
    CHUNK_HEAD_SIZE = 8,
    CHUNK_CHECKSUM_SIZE = 4,
    CHUNK_OVERHEAD = CHUNK_HEAD_SIZE + CHUNK_CHECKSUM_SIZE,
    HEADER_DATA_SIZE = 13, /* IHDR's */
};

/* Some readers hold a whole chunk in memory, and refuse one of 8 MB. */
enum { MAX_DATA_CHUNK = 4 << 20 };

/* How many IDAT chunks we write for a stream. */
PORTABLE size_t count_data_chunks(size_t stream_size)
{
    return (stream_size - 1) / MAX_DATA_CHUNK + 1;
}

/* Of those chunks and IEND. */
PORTABLE size_t body_overhead(size_t stream_size)
{
    return (count_data_chunks(stream_size) + 1) * CHUNK_OVERHEAD;
}

typedef struct {
    char type[CHUNK_TYPE_SIZE + 1];
    Bytes whole, data;
    bool cut_short; /* the file ends inside it, and `data` is what there is */
} Chunk;

typedef enum { WALK_ON, WALK_AT_END_CHUNK, WALK_AT_END_OF_FILE, WALK_AT_GARBAGE } WalkState;

typedef struct {
    Bytes rest;
    WalkState state;
    bool reached_data, skipped_bytes;
    int false_leads;
} ChunkWalk;

/* `file` starts with the signature. */
ChunkWalk chunk_walk(Bytes file);
/* False when there is no other chunk; the walk's state says why. Stray bytes are skipped before the
 * picture's data. Within it they may be what is left of a chunk, so there they end the walk. */
bool chunk_next(ChunkWalk *walk, Chunk *chunk);
bool chunk_find(ChunkWalk *walk, const char *type, Chunk *chunk);

bool chunk_is(const Chunk *chunk, const char *type);
bool chunk_is_critical(const Chunk *chunk);
/* Whether it is all there, with the right checksum. */
bool chunk_is_intact(const Chunk *chunk);

/* Writes the head and the checksum around the `size` bytes at `start + CHUNK_HEAD_SIZE`. */
void chunk_seal(uint8_t *start, const char *type, size_t size);
/* Appends a chunk whose data is `parts`, joined. */
bool chunk_append_parts(Buffer *file, const char *type, const Bytes *parts, size_t count,
                        Error *err);
bool chunk_append(Buffer *file, const char *type, const void *data, size_t size, Error *err);
