#include "files/listing/list_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io.h"
#include "files/path.h"

enum { CHUNK_SIZE = 64 * 1024 };

typedef struct {
    const char *label;
    char separator;
    NameHandler handle;
    void *context;
    size_t number; /* of the name being read, from 1 */
    Path name;
} ListReader;

static bool starts_with(const Path *name, const char *prefix)
{
    return strncmp(name->text, prefix, strlen(prefix)) == 0;
}

static bool check_name(const ListReader *reader, Error *err)
{
    const Path *name = &reader->name;
    if (reader->number == 1 && (starts_with(name, "\xff\xfe") || starts_with(name, "\xfe\xff")))
        return error_set(err, ERR_USAGE, "%s: the list is in UTF-16; save it as UTF-8",
                         reader->label);
    if (strlen(name->text) < name->length)
        return error_set(err, ERR_USAGE,
                         "%s: the list holds NUL bytes; give -0 if they separate its names, or "
                         "save it as UTF-8 if it is in UTF-16",
                         reader->label);
    if (name->too_long)
        return error_set(err, ERR_USAGE, "%s: entry %zu is too long to be a file's name",
                         reader->label, reader->number);
    return true;
}

static bool ends_in_blank(const Path *line)
{
    return line->length && strchr(" \t", line->text[line->length - 1]);
}

/* The name in a line, without what editors leave around it. */
static const char *trim_line(Path *line)
{
    /* Lists that were joined together have a mark on later lines too. */
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *name = line->text;
    if (starts_with(line, byte_order_mark))
        name += strlen(byte_order_mark);
    struct stat status;
    if (ends_in_blank(line) && lstat(name, &status) != 0)
        while (ends_in_blank(line))
            path_truncate(line, line->length - 1);
    return name;
}

static bool finish_name(ListReader *reader, Error *err)
{
    const char *name = reader->separator == '\n' ? trim_line(&reader->name) : reader->name.text;
    if (*name && !reader->handle(reader->context, name, err))
        return false;
    reader->number += *name != '\0';
    path_truncate(&reader->name, 0);
    return true;
}

static bool take_chunk(ListReader *reader, char *at, const char *end, Error *err)
{
    /* Lines end in LF, CRLF or CR. The empty line that this makes of CRLF does no harm. */
    if (reader->separator == '\n')
        for (char *found = at; (found = memchr(found, '\r', (size_t)(end - found)));)
            *found = '\n';
    while (at < end) {
        char *separator = memchr(at, reader->separator, (size_t)(end - at));
        path_append(&reader->name, at, (size_t)((separator ? separator : end) - at));
        if (!check_name(reader, err))
            return false;
        if (!separator)
            break;
        if (!finish_name(reader, err))
            return false;
        at = separator + 1;
    }
    return true;
}

static bool unreadable(const ListReader *reader, Error *err)
{
    return error_from_errno(err, ERR_USAGE, errno, "%s: cannot read the list", reader->label);
}

static bool read_names(ListReader *reader, int fd, Error *err)
{
    char chunk[CHUNK_SIZE];
    ssize_t count;
    while ((count = io_read(fd, chunk, sizeof chunk)) > 0)
        if (!take_chunk(reader, chunk, chunk + count, err))
            return false;
    return count == 0 ? finish_name(reader, err) : unreadable(reader, err);
}

bool list_file_read(const char *path, bool null_separated, NameHandler handle, void *context,
                    Error *err)
{
    ListReader reader = {.label = path,
                         .separator = null_separated ? '\0' : '\n',
                         .handle = handle,
                         .context = context,
                         .number = 1};
    if (path_is_standard(path)) {
        reader.label = "standard input";
        return read_names(&reader, STDIN_FILENO, err);
    }
    int fd = io_open(AT_FDCWD, path, O_RDONLY, 0);
    bool done = fd >= 0 ? read_names(&reader, fd, err) : unreadable(&reader, err);
    io_close(fd);
    return done;
}
