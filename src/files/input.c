#include "files/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "core/io.h"
#include "core/past_cache.h"
#include "files/path.h"
#include "files/stamp.h"

enum { RESERVED_DESCRIPTORS = 1024 };

void input_reserve_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    rlim_t count = limit.rlim_cur < RESERVED_DESCRIPTORS ? limit.rlim_cur : RESERVED_DESCRIPTORS;
    io_close(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)count - 1));
}

static bool cannot_open(int code, Error *err)
{
    if (code == NOT_A_REGULAR_FILE)
        return error_set(err, ERR_INPUT, "not a regular file");
    return error_from_errno(err, ERR_INPUT, code, "cannot open");
}

bool input_drain(Input *input, size_t stream_limit, Error *err)
{
    if (input->stream < 0)
        return true;
    if (!io_read_rest(input->stream, stream_limit, &input->streamed, err))
        return false;
    input->size = input->streamed.size;
    if (input->size <= stream_limit)
        input->stream = -1;
    return true;
}

static bool read_stream(Input *input, int fd, size_t limit, Error *err)
{
    input->stream = fd;
    return input_drain(input, limit, err);
}

static bool open_entry(Input *input, const FileEntry *entry, size_t stream_limit, Error *err)
{
    if (entry->listing_errno == OUTPUT_NAME_IS_TAKEN)
        return error_set(err, ERR_INPUT, "it would become %s, which is another input's output",
                         entry->output);
    if (entry->listing_errno)
        return cannot_open(entry->listing_errno, err);
    if (path_is_standard(entry->input))
        return read_stream(input, STDIN_FILENO, stream_limit, err);

    input->fd = io_open(AT_FDCWD, entry->input, O_RDONLY | (entry->walked ? O_NONBLOCK : 0), 0);
    if (input->fd < 0 || fstat(input->fd, &input->status) != 0)
        return cannot_open(errno, err);
    if (!S_ISREG(input->status.st_mode))
        return entry->walked ? cannot_open(NOT_A_REGULAR_FILE, err)
                             : read_stream(input, input->fd, stream_limit, err);
    input->size = (size_t)input->status.st_size;
    return (off_t)input->size == input->status.st_size || cannot_open(EFBIG, err);
}

bool input_open(Input *input, const FileEntry *entry, size_t stream_limit, Error *err)
{
    *input = (Input){.fd = -1, .stream = -1};
    if (open_entry(input, entry, stream_limit, err))
        return true;
    input_close(input);
    return false;
}

static bool has_changed(Error *err)
{
    return error_set(err, ERR_INPUT, "the file changed while it was being read");
}

static const Input *whole_of(const Input *input)
{
    return input->whole ? input->whole : input;
}

bool input_peek(const Input *input, uint8_t *to, size_t count, Error *err)
{
    const Input *whole = whole_of(input);
    if (whole->streamed.data) {
        if (count)
            memcpy(to, whole->streamed.data + input->offset, count);
        return true;
    }
    for (size_t done = 0; done < count;) {
        ssize_t got = pread(whole->fd, to + done, count - done, input->offset + (off_t)done);
        if (got == 0)
            return has_changed(err);
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return error_from_errno(err, ERR_INPUT, errno, "cannot read");
    }
    return true;
}

bool input_check_unchanged(const Input *input, Error *err)
{
    struct stat now;
    return input->streamed.data ||
           (fstat(input->fd, &now) == 0 && status_unchanged(&input->status, &now)) ||
           has_changed(err);
}

bool input_read(const Input *input, uint8_t *to, Error *err)
{
    return input_peek(input, to, input->size, err) &&
           (input->whole || input_check_unchanged(input, err));
}

bool input_read_past_cache(const Input *input, uint8_t *to, Error *err)
{
    /* A piece stays in the cache on its way. The ends are left there, for the probe. */
    enum { PIECE_BYTES = 128 << 10, HEAD_BYTES = 1024, LINE_BYTES = 64, LEAST_BYTES = 16 << 10 };
    if (!can_copy_past_cache() || input->size < LEAST_BYTES)
        return input_read(input, to, err);
    _Alignas(LINE_BYTES) uint8_t piece[PIECE_BYTES];
    for (size_t done = 0; done < input->size; done += PIECE_BYTES) {
        size_t size = min_size(input->size - done, PIECE_BYTES);
        Input part = input_part(input, done, size);
        if (!input_read(&part, piece, err))
            return false;
        size_t begin = done == 0 ? HEAD_BYTES : 0;
        size_t end = done + size == input->size ? (size - 1) / LINE_BYTES * LINE_BYTES : size;
        memcpy(to + done, piece, begin);
        copy_past_cache(to + done + begin, piece + begin, end - begin);
        memcpy(to + done + end, piece + end, size - end);
    }
    return input->whole || input_check_unchanged(input, err);
}

Input input_part(const Input *input, uint64_t offset, size_t size)
{
    return (Input){.fd = -1,
                   .stream = -1,
                   .offset = input->offset + (off_t)offset,
                   .size = size,
                   .whole = whole_of(input)};
}

void input_close(Input *input)
{
    io_close(input->fd);
    input->fd = -1;
    buffer_free(&input->streamed);
}

static bool read_regular_file(int fd, Buffer *contents, Error *err)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return cannot_open(errno, err);
    if (!S_ISREG(status.st_mode))
        return cannot_open(NOT_A_REGULAR_FILE, err);
    return buffer_reserve(contents, size_add((size_t)status.st_size, 1), err) &&
           io_read_rest(fd, SIZE_MAX, contents, err);
}

bool input_read_existing(const char *path, Buffer *contents, bool *exists, Error *err)
{
    contents->size = 0;
    int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
    *exists = fd >= 0 || (errno != ENOENT && errno != ENOTDIR);
    bool done = !*exists || read_regular_file(fd, contents, err) || error_prefix(err, "%s", path);
    io_close(fd);
    return done;
}
