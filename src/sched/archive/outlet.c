#include "sched/archive/outlet.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"

enum { COMPARED_AT_ONCE = 256 << 10 };

static FileStatus status_of(OutputResult result)
{
    if (result == OUTPUT_WRITTEN)
        return FILE_OK;
    return result == OUTPUT_KEPT_OLD ? FILE_SKIPPED : FILE_FAILED;
}

static FileStatus open_file(Outlet *outlet, const RunParams *params, Error *err)
{
    outlet->hasher = params->record ? hasher_create() : NULL;
    if (params->record && !outlet->hasher) {
        error_out_of_memory(err);
        return FILE_FAILED;
    }
    outlet->writer = output_writer_create(&params->output, err);
    if (!outlet->writer)
        return FILE_FAILED;
    OutputResult result = output_begin(outlet->writer, outlet->path, &outlet->fd, err);
    if (result == OUTPUT_WRITTEN)
        outlet->kind = OUTLET_FILE;
    return status_of(result);
}

static bool cannot_read(const Outlet *outlet, Error *err)
{
    return error_from_errno(err, ERR_INPUT, errno, "%s: cannot read", outlet->path);
}

static bool open_comparison(Outlet *outlet, Error *err)
{
    outlet->kind = OUTLET_COMPARISON;
    outlet->fd = io_open(AT_FDCWD, outlet->path, O_RDONLY | O_NONBLOCK, 0);
    outlet->differs = outlet->fd < 0;
    if (outlet->differs)
        return errno == ENOENT || errno == ENOTDIR || cannot_read(outlet, err);
    return buffer_reset(&outlet->existing, COMPARED_AT_ONCE, err);
}

FileStatus outlet_open(Outlet *outlet, const RunParams *params, const char *path, Error *err)
{
    *outlet = (Outlet){.path = path};
    if (params->mode == MODE_CHECK)
        return open_comparison(outlet, err) ? FILE_OK : FILE_FAILED;
    return params->mode == MODE_WRITE ? open_file(outlet, params, err) : FILE_OK;
}

static bool compare(Outlet *outlet, const uint8_t *bytes, size_t size, Error *err)
{
    while (size > 0 && !outlet->differs) {
        ssize_t count =
            io_read(outlet->fd, outlet->existing.data, min_size(size, COMPARED_AT_ONCE));
        if (count < 0)
            return cannot_read(outlet, err);
        outlet->differs = count == 0 || memcmp(outlet->existing.data, bytes, (size_t)count) != 0;
        bytes += count;
        size -= (size_t)count;
    }
    return true;
}

bool outlet_put(Outlet *outlet, struct iovec *parts, int count, Error *err)
{
    for (const struct iovec *part = parts; part < parts + count; part++) {
        outlet->size += part->iov_len;
        if (outlet->hasher)
            hasher_add(outlet->hasher, (Bytes){part->iov_base, part->iov_len});
        if (outlet->kind == OUTLET_COMPARISON &&
            !compare(outlet, part->iov_base, part->iov_len, err))
            return false;
    }
    return outlet->kind != OUTLET_FILE || io_write_parts(outlet->fd, parts, count) ||
           output_error(outlet->path, err);
}

static FileStatus finish_comparison(const Outlet *outlet, Error *err)
{
    if (!outlet->differs && lseek(outlet->fd, 0, SEEK_END) == (off_t)outlet->size)
        return FILE_OK;
    error_set(err, ERR_NONE, outlet->fd < 0 ? "is missing" : "differs from what would be written");
    return FILE_DIFFERS;
}

FileStatus outlet_finish(Outlet *outlet, WrittenFile *written, Error *err)
{
    *written = (WrittenFile){0};
    if (outlet->kind != OUTLET_FILE)
        return outlet->kind == OUTLET_COMPARISON ? finish_comparison(outlet, err) : FILE_OK;
    outlet->kind = OUTLET_NOWHERE;
    return status_of(output_commit(outlet->writer, outlet->path, written, err));
}

void outlet_free(Outlet *outlet)
{
    if (outlet->kind == OUTLET_FILE)
        output_abandon(outlet->writer);
    if (outlet->kind == OUTLET_COMPARISON)
        io_close(outlet->fd);
    output_writer_destroy(outlet->writer);
    free(outlet->hasher);
    buffer_free(&outlet->existing);
}
