/* System calls that see interruptions, short counts and non-blocking descriptors through. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include "core/buffer.h"

/* These three fail as their namesakes do, leaving errno set. */
int io_open(int directory, const char *path, int flags, mode_t mode);
ssize_t io_read(int fd, void *to, size_t size);
bool io_write(int fd, Bytes head, Bytes body);
/* The same for up to IOV_MAX parts, which it uses up. */
bool io_write_parts(int fd, struct iovec *parts, int count);

/* Appends the rest of a file to `contents`, stopping once that holds more than `limit` bytes. */
bool io_read_rest(int fd, size_t limit, Buffer *contents, Error *err);

/* For a descriptor whose closing has nothing to report. It accepts -1, and keeps errno. */
void io_close(int fd);

/* The error for a write that failed with errno. A full disk ends the run. */
bool io_write_error(Error *err, const char *path);
