/* Growable, aligned host memory that its owner reuses from file to file. */
#pragma once

#include "core/error.h"

BEGIN_C_API

/* `data` is aligned to this, and this many bytes past `capacity` may be read and written, so that
 * vector code needs no tail of its own. */
enum { BUFFER_ALIGNMENT = 64 };

/* All zeros is an empty buffer. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} Buffer;

/* Makes room for `capacity` bytes and keeps the first `size`. On failure nothing changes. */
bool buffer_reserve(Buffer *buffer, size_t capacity, Error *err);
/* Sets the size, without keeping the contents. */
bool buffer_reset(Buffer *buffer, size_t size, Error *err);
bool buffer_append(Buffer *buffer, const void *data, size_t size, Error *err);
void buffer_free(Buffer *buffer);

static inline Bytes buffer_bytes(const Buffer *buffer)
{
    Bytes bytes = {buffer->data, buffer->size};
    return bytes;
}

static inline bool buffer_append_bytes(Buffer *buffer, Bytes bytes, Error *err)
{
    return buffer_append(buffer, bytes.data, bytes.size, err);
}

/* Zeroed memory that is no Buffer, to be given to free; or NULL. */
void *allocate_zeroed(size_t size, Error *err);

/* The history of one kind of memory. */
typedef struct {
    uint64_t allocations, reuses;
    size_t peak_bytes;
} MemoryStats;

/* Over all buffers of the process. */
MemoryStats buffer_stats(void);

END_C_API
