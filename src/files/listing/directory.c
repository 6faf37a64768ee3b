#include "files/listing/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"

enum { MAX_LINKS = 40 }; /* as in the kernel */

void cursor_init(DirectoryCursor *cursor)
{
    path_set(&cursor->path, "", 0);
    cursor->fd = -1;
}

void cursor_close(DirectoryCursor *cursor)
{
    io_close(cursor->fd);
    cursor->fd = -1;
}

static bool cursor_points_at(const DirectoryCursor *cursor, const char *file)
{
    size_t length = path_directory_length(file);
    return length == cursor->path.length && memcmp(file, cursor->path.text, length) == 0;
}

static void cursor_point_at(DirectoryCursor *cursor, const char *file)
{
    cursor_close(cursor);
    path_set(&cursor->path, file, path_directory_length(file));
}

static bool cursor_open(DirectoryCursor *cursor)
{
    cursor->fd = io_open(AT_FDCWD, path_or_dot(&cursor->path), O_PATH | O_DIRECTORY, 0);
    return cursor->fd >= 0;
}

bool cursor_holds(const DirectoryCursor *cursor, const char *file)
{
    return cursor->fd >= 0 && cursor_points_at(cursor, file);
}

bool cursor_enter(DirectoryCursor *cursor, const char *file)
{
    cursor_point_at(cursor, file);
    if (cursor_open(cursor))
        return true;
    return errno == ENOENT && directory_make(cursor->path.text) && cursor_open(cursor);
}

bool cursor_stat(DirectoryCursor *cursor, const char *file, struct stat *status)
{
    /* Opening pays only from the second file on. */
    const char *name = path_name(file);
    if (!cursor_points_at(cursor, file))
        cursor_point_at(cursor, file);
    else if (*name && (cursor->fd >= 0 || cursor_open(cursor)))
        return fstatat(cursor->fd, name, status, 0) == 0;
    return stat(file, status) == 0;
}

bool directory_make(const char *path)
{
    Path prefix;
    const char *at = path;
    for (size_t length; (length = path_next_component(&at)) > 0; at += length) {
        path_set(&prefix, path, (size_t)(at - path) + length);
        if (access(prefix.text, F_OK) != 0 && mkdir(prefix.text, ACCESSPERMS) != 0 &&
            errno != EEXIST)
            return false;
    }
    return true;
}

bool directory_is_empty(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    errno = 0;
    const struct dirent *entry;
    do
        entry = readdir(directory);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    bool empty = !entry && errno == 0;
    closedir(directory);
    return empty;
}

bool link_follow(Path *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path->text, target, sizeof target);
    if (length <= 0)
        return false;
    path_truncate(path, target[0] == '/' ? 0 : path_directory_length(path->text));
    path_append(path, target, (size_t)length);
    return true;
}

void link_follow_all(Path *path)
{
    for (int links = 0; links < MAX_LINKS && link_follow(path); links++) {
    }
}

bool link_is_descriptor(const char *path)
{
    Path step;
    path_set(&step, path, strlen(path));
    struct stat link, proc;
    for (int links = 0; links < MAX_LINKS; links++) {
        if (lstat(step.text, &link) != 0 || !S_ISLNK(link.st_mode))
            break;
        if (lstat("/proc/self", &proc) == 0 && link.st_dev == proc.st_dev)
            return true;
        link_follow(&step);
    }
    return false;
}

bool file_is_stream(const char *path, const struct stat *status)
{
    return S_ISREG(status->st_mode) ? link_is_descriptor(path) : !S_ISDIR(status->st_mode);
}

static bool is_directory(const Path *path, struct stat *status)
{
    return stat(path_or_dot(path), status) == 0 && S_ISDIR(status->st_mode);
}

/* Fills the place, unless a link on the way leads to no directory yet. Then it rewrites `path`
 * with that link's target and returns false. */
static bool descend(Path *path, DirectoryPlace *place)
{
    path_set(&place->existing, path->text, path->text[0] == '/');
    path_set(&place->missing, "", 0);
    const char *at = path->text;
    for (size_t length; (length = path_next_component(&at)) > 0; at += length) {
        if (place->missing.length) {
            if (component_is_parent(at, length))
                path_pop(&place->missing);
            else
                path_join(&place->missing, at, length);
            continue;
        }
        path_join(&place->existing, at, length);
        if (is_directory(&place->existing, &place->status))
            continue;
        if (link_follow(&place->existing)) {
            path_append_text(&place->existing, at + length);
            *path = place->existing;
            return false;
        }
        path_pop(&place->existing);
        path_join(&place->missing, at, length);
    }
    return true;
}

bool directory_locate(const char *path, size_t length, DirectoryPlace *place)
{
    path_set(&place->existing, path, length);
    path_set(&place->missing, "", 0);
    if (is_directory(&place->existing, &place->status))
        return true;
    Path rewritten = place->existing;
    for (int links = 0; links < MAX_LINKS && !rewritten.too_long; links++)
        if (descend(&rewritten, place))
            return is_directory(&place->existing, &place->status);
    errno = rewritten.too_long ? ENAMETOOLONG : ELOOP;
    return false;
}

static bool stat_parent(const char *file, struct stat *status)
{
    Path parent;
    path_set(&parent, file, path_directory_length(file));
    return is_directory(&parent, status);
}

bool directory_same_entry(const char *a, const char *b)
{
    struct stat of_a, of_b;
    return strcmp(path_name(a), path_name(b)) == 0 && stat_parent(a, &of_a) &&
           stat_parent(b, &of_b) && of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}
