#include "core/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { SMALLEST_READ = 64 * 1024 };

/* Whether to try a failed call again. A descriptor that we inherit may be non-blocking. */
static bool wait_to_retry(int fd, short event)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    struct pollfd waiting = {.fd = fd, .events = event};
    return poll(&waiting, 1, -1) >= 0 || errno == EINTR;
}

int io_open(int directory, const char *path, int flags, mode_t mode)
{
    int fd;
    do
        fd = openat(directory, path, flags | O_CLOEXEC | O_NOCTTY, mode);
    while (fd < 0 && errno == EINTR);
    return fd;
}

ssize_t io_read(int fd, void *to, size_t size)
{
    ssize_t count;
    do
        count = read(fd, to, size);
    while (count < 0 && wait_to_retry(fd, POLLIN));
    return count;
}

/* Drops up to `count` bytes from the front, and returns how many are still to be dropped. */
static size_t advance(struct iovec *part, size_t count)
{
    size_t step = min_size(count, part->iov_len);
    if (step) {
        part->iov_base = (uint8_t *)part->iov_base + step;
        part->iov_len -= step;
    }
    return count - step;
}

bool io_write_parts(int fd, struct iovec *parts, int count)
{
    for (size_t written = 0;;) {
        for (; count > 0; parts++, count--) {
            written = advance(parts, written);
            if (parts->iov_len)
                break;
        }
        if (count == 0)
            return true;
        ssize_t result = writev(fd, parts, count);
        if (result == 0)
            errno = EIO;
        if (result <= 0 && !wait_to_retry(fd, POLLOUT))
            return false;
        written = result > 0 ? (size_t)result : 0;
    }
}

bool io_write(int fd, Bytes head, Bytes body)
{
    struct iovec parts[] = {{(void *)head.data, head.size}, {(void *)body.data, body.size}};
    return io_write_parts(fd, parts, COUNT(parts));
}

bool io_read_rest(int fd, size_t limit, Buffer *contents, Error *err)
{
    while (contents->size <= limit) {
        if (contents->size == contents->capacity &&
            !buffer_reserve(contents, size_add(contents->size, SMALLEST_READ), err))
            return false;
        ssize_t count =
            io_read(fd, contents->data + contents->size, contents->capacity - contents->size);
        if (count < 0)
            return error_from_errno(err, ERR_INPUT, errno, "cannot read");
        if (count == 0)
            break;
        contents->size += (size_t)count;
    }
    return true;
}

void io_close(int fd)
{
    int code = errno;
    if (fd >= 0)
        close(fd);
    errno = code;
}

bool io_write_error(Error *err, const char *path)
{
    ErrorKind kind = errno == ENOSPC || errno == EDQUOT ? ERR_FATAL : ERR_OUTPUT;
    return error_from_errno(err, kind, errno, "cannot write %s", path);
}
