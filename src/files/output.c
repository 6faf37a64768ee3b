/* A file is written without a name (O_TMPFILE) and then linked into place: four system calls, of
 * which one locks the directory, and nothing is left if the process dies. Replacing a file takes a
 * temporary name and a rename, and so does everything on a file system that lacks the means. */
#include "files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "files/attributes.h"
#include "files/directory.h"
#include "files/io.h"
#include "files/temporary.h"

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
    struct stat old; /* in place, of the file that is replaced */
    int fd;
} Draft;

OutputWriter *output_writer_create(const OutputParams *params, Error *err)
{
    OutputWriter *writer = calloc(1, sizeof *writer);
    if (!writer) {
        error_out_of_memory(err);
        return NULL;
    }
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

void output_abandon_all(void)
{
    temporary_abandon_all();
}

static bool open_draft(Draft *draft, const char *name, int flags)
{
    /* In place, the file is private until it has been given the old one's mode. */
    mode_t mode = draft->writer->params.in_place ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    draft->fd = io_open(draft->writer->directory.fd, name, O_WRONLY | flags, mode);
    return draft->fd >= 0;
}

static bool fill_draft(const Draft *draft)
{
    if (!io_write(draft->fd, draft->parts.head, draft->parts.body))
        return false;
    if (!draft->writer->params.in_place)
        return true;
    return attributes_copy(draft->path, &draft->old, draft->fd) &&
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

static bool create_named(void *draft, int directory, const char *name)
{
    (void)directory;
    return open_draft(draft, name, O_CREAT | O_EXCL);
}

static bool write_named(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    if (!temporary_make(&writer->temporary, writer->directory.fd, create_named, draft))
        return false;
    bool done = close_draft(draft, fill_draft(draft)) &&
                temporary_rename(&writer->temporary, draft->name, draft->replaces);
    temporary_remove(&writer->temporary);
    return done;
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
    if (!draft->replaces)
        return close_draft(draft, fill_draft(draft) && link_unnamed(draft, directory, draft->name));
    bool linked =
        fill_draft(draft) && temporary_make(&writer->temporary, directory, link_unnamed, draft);
    bool done =
        close_draft(draft, linked) && temporary_rename(&writer->temporary, draft->name, true);
    temporary_remove(&writer->temporary);
    return done;
}

static bool write_file(Draft *draft)
{
    const OutputWriter *writer = draft->writer;
    if (writer->method != RENAME_TEMPORARY && write_unnamed(draft))
        return true;
    return writer->method == RENAME_TEMPORARY && write_named(draft);
}

static bool write_stream(Draft *draft)
{
    /* A descriptor's file is appended to, since whoever opened it has already emptied it or not. */
    int flags = S_ISREG(draft->old.st_mode) ? O_APPEND : 0;
    return open_draft(draft, draft->name, flags) &&
           close_draft(draft, io_write(draft->fd, draft->parts.head, draft->parts.body));
}

/* Looks at what bears the name, and acts on that. */
static bool write_over(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    int directory = writer->directory.fd;
    struct stat *old = &draft->old;
    writer->expects_old = fstatat(directory, draft->name, old, AT_SYMLINK_NOFOLLOW) == 0;
    if (!writer->expects_old && (errno != ENOENT || writer->params.in_place))
        return false;
    draft->replaces = !writer->params.no_clobber;
    if (!writer->expects_old) {
        draft->replaces &= writer->method == RENAME_TEMPORARY;
        return write_file(draft);
    }
    if (writer->params.no_clobber) {
        errno = EEXIST;
        return false;
    }
    bool is_plain = S_ISREG(old->st_mode);
    if (is_plain || fstatat(directory, draft->name, old, 0) != 0)
        return write_file(draft);
    if (S_ISDIR(old->st_mode)) {
        errno = EISDIR;
        return false;
    }
    return file_is_stream(draft->path, old) ? write_stream(draft) : write_file(draft);
}

static bool write_draft(Draft *draft)
{
    OutputWriter *writer = draft->writer;
    if (!cursor_holds(&writer->directory, draft->path)) {
        if (!cursor_enter(&writer->directory, draft->path))
            return false;
        writer->expects_old = true;
        if (writer->method == RENAME_TEMPORARY)
            writer->method = LINK_DESCRIPTOR;
    }
    bool looks_first = writer->expects_old || writer->method == RENAME_TEMPORARY;
    if (looks_first ? write_over(draft) : write_file(draft))
        return true;
    return errno == EEXIST && write_over(draft);
}

OutputResult output_write(OutputWriter *writer, const char *path, FileParts parts,
                          struct stat *written, Error *err)
{
    if (written)
        *written = (struct stat){0};
    if (path_is_standard(path)) {
        if (io_write(STDOUT_FILENO, parts.head, parts.body))
            return OUTPUT_WRITTEN;
        io_write_error(err, "to standard output");
        return OUTPUT_FAILED;
    }

    Path target;
    path_set(&target, path, strlen(path));
    if (writer->params.in_place) {
        link_follow_all(&target);
        writer->expects_old = true;
    }
    Draft draft = {
        .writer = writer, .path = target.text, .name = path_name(target.text), .parts = parts};
    errno = ENAMETOOLONG;
    if (!target.too_long && write_draft(&draft)) {
        if (written)
            fstatat(writer->directory.fd, draft.name, written, 0);
        return OUTPUT_WRITTEN;
    }
    if (errno == EEXIST && writer->params.no_clobber)
        return OUTPUT_KEPT_OLD;
    io_write_error(err, path);
    return OUTPUT_FAILED;
}
