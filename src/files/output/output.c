/* A file is written without a name (O_TMPFILE) and then linked into place: four system calls, of
 * which one locks the directory, and nothing is left if the process dies. Replacing a file takes a
 * temporary name and a rename, and so does everything on a file system that lacks the means. */
#include "files/output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"
#include "files/listing/directory.h"
#include "files/output/attributes.h"
#include "files/output/temporary.h"
#include "files/stamp.h"

/* From the fastest to the most widely available. Before Linux 6.10 the first is for root only. */
typedef enum { LINK_DESCRIPTOR, LINK_THROUGH_PROC, RENAME_TEMPORARY } Method;

struct OutputWriter {
    OutputParams params;
    DirectoryCursor directory;
    Method method;
    bool expects_old; /* the last name was taken, so the next is worth a look beforehand */
    Temporary temporary;
};

/* One file being written. The functions on it leave errno set when they fail. */
typedef struct {
    OutputWriter *writer;
    const char *path, *name;
    FileParts parts;
    bool replaces;
    const struct stat *original; /* NULL unless in place */
    int fd;
} Draft;

OutputWriter *output_writer_create(const OutputParams *params, Error *err)
{
    OutputWriter *writer = allocate_zeroed(sizeof *writer, err);
    if (!writer)
        return NULL;
    writer->params = *params;
    cursor_init(&writer->directory);
    temporary_register(&writer->temporary);
    return writer;
}

void output_writer_destroy(OutputWriter *writer)
{
    if (!writer)
        return;
    temporary_unregister(&writer->temporary);
    cursor_close(&writer->directory);
    free(writer);
}

bool output_exists(const char *path)
{
    struct stat status;
    return !path_is_standard(path) && lstat(path, &status) == 0;
}

bool output_make_directory(const char *file, Error *err)
{
    Path directory;
    path_set(&directory, file, path_directory_length(file));
    return directory_make(directory.text) || io_write_error(err, file);
}

static atomic_bool abandoned;

void output_abandon_all(void)
{
    abandoned = true;
    temporary_abandon_all();
}

static bool open_draft(Draft *draft, const char *name, int flags)
{
    /* In place, the file is private until it has been given the old one's mode. */
    mode_t mode = draft->original ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    draft->fd = io_open(draft->writer->directory.fd, name, O_WRONLY | flags, mode);
    return draft->fd >= 0;
}

static bool fill_draft(const Draft *draft)
{
    if (!io_write(draft->fd, draft->parts.head, draft->parts.body))
        return false;
    if (!draft->original)
        return true;
    return attributes_copy(draft->path, draft->original, draft->fd) &&
           (fsync(draft->fd) == 0 || errno == EINVAL);
}

/* A network file system may report a failed write no sooner than this. */
static bool close_draft(Draft *draft, bool done)
{
    if (done)
        done = close(draft->fd) == 0 || errno == EINTR;
    else
        io_close(draft->fd);
    draft->fd = -1;
    return done;
}

/* ESTALE means that someone has changed the original, whose work a rename would destroy. */
static bool original_is_intact(const Draft *draft)
{
    struct stat now;
    if (fstatat(draft->writer->directory.fd, draft->name, &now, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    errno = ESTALE;
    return status_unchanged(draft->original, &now);
}

/* Closes a draft that bears the temporary name, and gives it its own if it is `whole`. */
static bool rename_draft(Draft *draft, bool whole)
{
    Temporary *temporary = &draft->writer->temporary;
    bool done = close_draft(draft, whole) && (!draft->original || original_is_intact(draft)) &&
                temporary_rename(temporary, draft->name, draft->replaces);
    temporary_remove(temporary);
    return done;
}

static bool create_named(void *draft, int directory, const char *name)
{
    (void)directory;
    return open_draft(draft, name, O_CREAT | O_EXCL);
}

static bool write_named(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    return temporary_make(&writer->temporary, writer->directory.fd, create_named, draft) &&
           rename_draft(draft, fill_draft(draft));
}

/* Whether errno may be a failure of the method, rather than of this file. */
static bool method_is_at_fault(void)
{
    return errno != EEXIST && errno != ENOSPC && errno != EDQUOT && errno != ENAMETOOLONG;
}

static bool link_unnamed(void *context, int directory, const char *name)
{
    const Draft *draft = context;
    Method *method = &draft->writer->method;
    if (*method == LINK_DESCRIPTOR) {
        if (linkat(draft->fd, "", directory, name, AT_EMPTY_PATH) == 0)
            return true;
        if (!method_is_at_fault())
            return false;
        *method = LINK_THROUGH_PROC;
    }
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", draft->fd);
    if (linkat(AT_FDCWD, descriptor, directory, name, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (method_is_at_fault())
        *method = RENAME_TEMPORARY;
    return false;
}

static bool write_unnamed(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    int directory = writer->directory.fd;
    if (!open_draft(draft, ".", O_TMPFILE)) {
        if (method_is_at_fault())
            writer->method = RENAME_TEMPORARY;
        return false;
    }
    bool filled = fill_draft(draft);
    if (!draft->replaces)
        return close_draft(draft, filled && link_unnamed(draft, directory, draft->name));
    return rename_draft(
        draft, filled && temporary_make(&writer->temporary, directory, link_unnamed, draft));
}

static bool write_file(Draft *draft)
{
    const OutputWriter *writer = draft->writer;
    if (writer->method != RENAME_TEMPORARY && write_unnamed(draft))
        return true;
    return writer->method == RENAME_TEMPORARY && write_named(draft);
}

static bool write_stream(Draft *draft, const struct stat *stream)
{
    /* Whoever opened a descriptor's file has emptied it already, if that was wanted. */
    int flags = S_ISREG(stream->st_mode) ? O_APPEND : 0;
    return open_draft(draft, draft->name, flags) &&
           close_draft(draft, io_write(draft->fd, draft->parts.head, draft->parts.body));
}

static bool write_over(Draft *draft, struct stat *old)
{
    if (draft->writer->params.no_clobber) {
        errno = EEXIST;
        return false;
    }
    draft->replaces = true;
    if (S_ISREG(old->st_mode) || stat(draft->path, old) != 0)
        return write_file(draft);
    if (S_ISDIR(old->st_mode)) {
        errno = EISDIR;
        return false;
    }
    return file_is_stream(draft->path, old) ? write_stream(draft, old) : write_file(draft);
}

static bool look_and_write(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    struct stat old;
    writer->expects_old =
        fstatat(writer->directory.fd, draft->name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    if (writer->expects_old)
        return write_over(draft, &old);
    /* A plain rename is the one that every file system has. */
    draft->replaces = writer->method == RENAME_TEMPORARY && !writer->params.no_clobber;
    return errno == ENOENT && write_file(draft);
}

static bool enter_directory(OutputWriter *writer, const char *path)
{
    if (cursor_holds(&writer->directory, path))
        return true;
    /* What failed in the last directory may work in this one. */
    if (writer->method == RENAME_TEMPORARY)
        writer->method = LINK_DESCRIPTOR;
    writer->expects_old = true;
    return cursor_enter(&writer->directory, path);
}

static bool write_draft(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    if (!enter_directory(writer, draft->path))
        return false;
    bool looks_first = writer->expects_old || writer->method == RENAME_TEMPORARY;
    if (looks_first ? look_and_write(draft) : write_file(draft))
        return true;
    return errno == EEXIST && look_and_write(draft);
}

static OutputResult fail(const char *path, Error *err)
{
    io_write_error(err, path);
    return OUTPUT_FAILED;
}

OutputResult output_write(OutputWriter *writer, const char *path, FileParts parts,
                          struct stat *written, Error *err)
{
    /* A new file takes no temporary name, so nothing else would hold it back. */
    while (abandoned)
        pause();
    if (written)
        *written = (struct stat){0};
    if (path_is_standard(path)) {
        bool done = io_write(STDOUT_FILENO, parts.head, parts.body);
        return done ? OUTPUT_WRITTEN : fail("to standard output", err);
    }
    Draft draft = {.writer = writer, .path = path, .name = path_name(path), .parts = parts};
    if (!write_draft(&draft))
        return errno == EEXIST && writer->params.no_clobber ? OUTPUT_KEPT_OLD : fail(path, err);
    if (written)
        fstatat(writer->directory.fd, draft.name, written, 0);
    return OUTPUT_WRITTEN;
}

OutputResult output_replace(OutputWriter *writer, const char *path, FileParts parts,
                            const struct stat *original, Error *err)
{
    Path target;
    path_set(&target, path, strlen(path));
    link_follow_all(&target);
    Draft draft = {.writer = writer,
                   .path = target.text,
                   .name = path_name(target.text),
                   .parts = parts,
                   .replaces = true,
                   .original = original};
    errno = ENAMETOOLONG;
    if (!target.too_long && enter_directory(writer, draft.path) && write_file(&draft))
        return OUTPUT_WRITTEN;
    if (errno != ESTALE)
        return fail(path, err);
    error_set(err, ERR_OUTPUT, "the file changed after it was read, and is left as it is");
    return OUTPUT_FAILED;
}
