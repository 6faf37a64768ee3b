/* Decides what to do about whatever has an output's name already. draft.c does the writing. */
#include "files/output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"
#include "files/directory.h"
#include "files/output/draft.h"
#include "files/stamp.h"

struct OutputWriter {
    OutputParams params;
    DirectoryCursor directory;
    Drafter drafter;
    bool expects_old; /* the last name was taken, so the next is worth a look beforehand */

    /* The output that was begun. A stream has a descriptor in `draft`, and nothing else. */
    Draft draft;
    struct stat status;
    bool is_stream;
};

OutputWriter *output_writer_create(const OutputParams *params, Error *err)
{
    OutputWriter *writer = allocate_zeroed(sizeof *writer, err);
    if (!writer)
        return NULL;
    writer->params = *params;
    cursor_init(&writer->directory);
    temporary_register(&writer->drafter.temporary);
    return writer;
}

void output_writer_destroy(OutputWriter *writer)
{
    if (!writer)
        return;
    temporary_unregister(&writer->drafter.temporary);
    cursor_close(&writer->directory);
    free(writer);
}

void output_set_source(OutputWriter *writer, const struct stat *source)
{
    writer->drafter.sets_mtime = writer->params.keeps_mtime && source && S_ISREG(source->st_mode);
    if (writer->drafter.sets_mtime)
        writer->drafter.mtime = source->st_mtim;
}

bool output_exists(const char *path, Warnings *warnings)
{
    struct stat status;
    if (path_is_standard(path) || lstat(path, &status) != 0)
        return false;
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        warnings_add(warnings, "its output is empty, as after a power cut, and -n leaves it so");
    return true;
}

bool output_make_directory(const char *file, bool sync, Error *err)
{
    Path directory;
    path_set(&directory, file, path_directory_length(file));
    return directory_make(directory.text, sync) || io_write_error(err, file);
}

/* Sets the draft up for a file at `path`. This and the functions below leave errno set. */
static bool aim_draft(OutputWriter *writer, const char *path, Draft *draft)
{
    if (!cursor_holds(&writer->directory, path)) {
        /* What failed in the last directory may work in this one. */
        if (writer->drafter.method == RENAME_TEMPORARY)
            writer->drafter.method = LINK_DESCRIPTOR;
        writer->expects_old = true;
        if (!cursor_enter(&writer->directory, path, writer->params.sync))
            return false;
    }
    draft->drafter = &writer->drafter;
    draft->directory = writer->directory.fd;
    draft->name = path_name(path);
    draft->syncs = writer->params.sync || draft->original;
    return true;
}

static bool write_file(Draft *draft, FileParts parts)
{
    if (!draft_open(draft))
        return false;
    if (io_write(draft->fd, parts.head, parts.body))
        return draft_commit(draft);
    draft_discard(draft);
    return false;
}

static bool sync_stream(int fd, bool sync)
{
    return !sync || fsync(fd) == 0 || errno == EINVAL;
}

static bool write_stream(int fd, FileParts parts, bool sync)
{
    return io_write(fd, parts.head, parts.body) && sync_stream(fd, sync);
}

static int open_stream(const Draft *draft, const struct stat *stream)
{
    /* Whoever opened a descriptor's file has emptied it already, if that was wanted. */
    int flags = O_WRONLY | (S_ISREG(stream->st_mode) ? O_APPEND : 0);
    return io_open(draft->directory, draft->name, flags, 0);
}

static bool write_into(const Draft *draft, const struct stat *stream, FileParts parts)
{
    int fd = open_stream(draft, stream);
    if (fd >= 0 && write_stream(fd, parts, draft->syncs))
        return close(fd) == 0 || errno == EINTR;
    io_close(fd);
    return false;
}

/* `old` is what has the name, and becomes what that leads to. A directory then fails to open. */
static bool is_replaceable(const char *path, struct stat *old)
{
    return S_ISREG(old->st_mode) || stat(path, old) != 0 ||
           !(S_ISDIR(old->st_mode) || file_is_stream(path, old));
}

static bool write_over(Draft *draft, const char *path, struct stat *old, FileParts parts)
{
    draft->replaces = true;
    return is_replaceable(path, old) ? write_file(draft, parts) : write_into(draft, old, parts);
}

static bool look_and_write(OutputWriter *writer, Draft *draft, const char *path, FileParts parts)
{
    bool no_clobber = writer->params.no_clobber;
    struct stat old;
    writer->expects_old = fstatat(draft->directory, draft->name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    if (writer->expects_old) {
        errno = EEXIST;
        return !no_clobber && write_over(draft, path, &old, parts);
    }
    /* A plain rename is the one that every file system has. */
    draft->replaces = writer->drafter.method == RENAME_TEMPORARY && !no_clobber;
    return errno == ENOENT && write_file(draft, parts);
}

static bool write_output(OutputWriter *writer, Draft *draft, const char *path, FileParts parts)
{
    if (!aim_draft(writer, path, draft))
        return false;
    bool looks_first = writer->expects_old || writer->drafter.method == RENAME_TEMPORARY;
    if (looks_first ? look_and_write(writer, draft, path, parts) : write_file(draft, parts))
        return true;
    return errno == EEXIST && look_and_write(writer, draft, path, parts);
}

static bool sync_name(const OutputWriter *writer, const Draft *draft)
{
    return !writer->params.sync || directory_sync(draft->directory, ".");
}

/* Getting its name changes a file's ctime, so it is looked at again. By then another run may have
 * put a file of its own there. */
static WrittenFile describe_written(const Draft *draft)
{
    WrittenFile written = {.is_file = S_ISREG(draft->status->st_mode), .stamp = NO_STAMP};
    struct stat named;
    if (written.is_file && fstatat(draft->directory, draft->name, &named, 0) == 0)
        written.stamp = stamp_if_same(draft->status, &named);
    return written;
}

bool output_error(const char *path, Error *err)
{
    return io_write_error(err, path_is_standard(path) ? "to standard output" : path);
}

static OutputResult fail(const char *path, Error *err)
{
    output_error(path, err);
    return OUTPUT_FAILED;
}

static OutputResult fail_or_keep(const OutputWriter *writer, const char *path, Error *err)
{
    return errno == EEXIST && writer->params.no_clobber ? OUTPUT_KEPT_OLD : fail(path, err);
}

static OutputResult finish(const OutputWriter *writer, const Draft *draft, const char *path,
                           WrittenFile *written, Error *err)
{
    if (written)
        *written = describe_written(draft);
    return sync_name(writer, draft) ? OUTPUT_WRITTEN : fail(path, err);
}

OutputResult output_write(OutputWriter *writer, const char *path, FileParts parts,
                          WrittenFile *written, Error *err)
{
    if (written)
        *written = (WrittenFile){0};
    if (path_is_standard(path)) {
        bool done = write_stream(STDOUT_FILENO, parts, writer->params.sync);
        return done ? OUTPUT_WRITTEN : fail(path, err);
    }
    struct stat status = {0};
    Draft draft = {.status = written ? &status : NULL};
    if (!write_output(writer, &draft, path, parts))
        return fail_or_keep(writer, path, err);
    return finish(writer, &draft, path, written, err);
}

OutputResult output_replace(OutputWriter *writer, const char *path, FileParts parts,
                            const struct stat *original, Warnings *warnings, Error *err)
{
    Path target;
    path_set(&target, path, strlen(path));
    link_follow_all(&target);
    Draft draft = {
        .replaces = true, .original = original, .original_path = target.text, .warnings = warnings};
    int earlier_warnings = warnings->count;
    errno = ENAMETOOLONG;
    if (!target.too_long && aim_draft(writer, target.text, &draft) && write_file(&draft, parts)) {
        /* A failure would invite the user to filter the file a second time. */
        if (!sync_name(writer, &draft))
            warnings_add(warnings, "its directory could not be synced, so a power cut may bring "
                                   "the old picture back");
        return OUTPUT_WRITTEN;
    }
    warnings->count = earlier_warnings; /* the others tell of a file that never came to be */
    if (errno != ESTALE)
        return fail(path, err);
    error_set(err, ERR_OUTPUT, "the file changed after it was read, and is left as it is");
    return OUTPUT_FAILED;
}

static bool begin(OutputWriter *writer, const char *path)
{
    Draft *draft = &writer->draft;
    *draft = (Draft){.replaces = !writer->params.no_clobber, .status = &writer->status};
    writer->is_stream = path_is_standard(path);
    if (writer->is_stream) {
        draft->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        return draft->fd >= 0;
    }
    if (!aim_draft(writer, path, draft))
        return false;
    struct stat old;
    bool exists = fstatat(draft->directory, draft->name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    errno = EEXIST;
    if (exists && !draft->replaces)
        return false;
    writer->is_stream = exists && !is_replaceable(path, &old);
    if (!writer->is_stream)
        return draft_open(draft);
    draft->fd = open_stream(draft, &old);
    return draft->fd >= 0;
}

OutputResult output_begin(OutputWriter *writer, const char *path, int *fd, Error *err)
{
    if (!begin(writer, path))
        return fail_or_keep(writer, path, err);
    *fd = writer->draft.fd;
    return OUTPUT_WRITTEN;
}

OutputResult output_commit(OutputWriter *writer, const char *path, WrittenFile *written, Error *err)
{
    Draft *draft = &writer->draft;
    if (!writer->is_stream)
        return draft_commit(draft) ? finish(writer, draft, path, written, err)
                                   : fail_or_keep(writer, path, err);
    *written = (WrittenFile){0};
    if (sync_stream(draft->fd, writer->params.sync))
        return close(draft->fd) == 0 || errno == EINTR ? OUTPUT_WRITTEN : fail(path, err);
    io_close(draft->fd);
    return fail(path, err);
}

void output_abandon(OutputWriter *writer)
{
    if (writer->is_stream)
        io_close(writer->draft.fd);
    else
        draft_discard(&writer->draft);
}
