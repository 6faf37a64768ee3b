/* Reads an input whole, into memory that the caller picks once it knows the size. */
#pragma once

#include <sys/stat.h>

#include "core/buffer.h"
#include "files/listing/file_list.h"

typedef struct Input {
    int fd;
    struct stat status;
    off_t offset; /* where its bytes begin in the file */
    size_t size;
    int stream;                /* a pipe that has more to give, or -1 */
    Buffer streamed;           /* a pipe's bytes, which had to be read to be counted */
    const struct Input *whole; /* NULL unless this is a part of another */
} Input;

/* Call it before any thread starts. Once there are threads, the kernel stalls them all for some
 * milliseconds each time that the table of descriptors has to grow. */
void input_reserve_descriptors(void);

/* Never blocks on what a walk found. A pipe is read until it ends or has given more than
 * `stream_limit` bytes, and `size` counts those. */
bool input_open(Input *input, const FileEntry *entry, size_t stream_limit, Error *err);
/* Reads on in a pipe, up to a higher limit. It does nothing to a file. */
bool input_drain(Input *input, size_t stream_limit, Error *err);
/* Fills `to` with the first `count` bytes, which is no more than `size`. */
bool input_peek(const Input *input, uint8_t *to, size_t count, Error *err);
/* Fills `to` with `size` bytes. It may be called again, and fails if the file has changed. */
bool input_read(const Input *input, uint8_t *to, Error *err);
/* The same, but faster for memory that is out of the cache and of which the host reads only the
 * ends. `to` is aligned to 64 bytes. */
bool input_read_past_cache(const Input *input, uint8_t *to, Error *err);
/* Fails if the file has changed since it was opened. */
bool input_check_unchanged(const Input *input, Error *err);
/* A part of an open input or of another part. It borrows the open one, and reading it does not look
 * for changes to the file. */
Input input_part(const Input *input, uint64_t offset, size_t size);
void input_close(Input *input); /* harmless after a failed open, and a second time */

/* Reads the file that an output would replace. `*exists` is false if there is none. */
bool input_read_existing(const char *path, Buffer *contents, bool *exists, Error *err);
