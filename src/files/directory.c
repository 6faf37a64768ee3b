#include "files/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/io.h"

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

bool cursor_enter(DirectoryCursor *cursor, const char *file, bool sync)
{
    cursor_point_at(cursor, file);
    if (cursor_open(cursor))
        return true;
    return errno == ENOENT && directory_make(cursor->path.text, sync) && cursor_open(cursor);
}

bool cursor_stat(DirectoryCursor *cursor, const char *file, struct stat *status, int flags)
{
    /* Opening pays only from the second file on. */
    const char *name = path_name(file);
    if (!cursor_points_at(cursor, file))
        cursor_point_at(cursor, file);
    else if (*name && (cursor->fd >= 0 || cursor_open(cursor)))
        return fstatat(cursor->fd, name, status, flags) == 0;
    return fstatat(AT_FDCWD, file, status, flags) == 0;
}

bool directory_sync(int parent, const char *path)
{
    /* A directory that may be written but not read cannot be synced, nor can those of SMB. */
    int fd = io_open(parent, path, O_RDONLY | O_DIRECTORY, 0);
    bool synced = fd >= 0 ? fsync(fd) == 0 || errno == EINVAL : errno == EACCES;
    io_close(fd);
    return synced;
}

static bool make_one(const Path *directory, bool sync)
{
    if (mkdir(directory->text, ACCESSPERMS) != 0) {
        /* Some file systems refuse for another reason before they see that the name is taken. */
        int code = errno;
        bool exists = code == EEXIST || (code != ENOENT && access(directory->text, F_OK) == 0);
        errno = code;
        return exists;
    }
    if (!sync)
        return true;
    Path parent;
    path_set(&parent, directory->text, path_directory_length(directory->text));
    return directory_sync(AT_FDCWD, path_or_dot(&parent));
}

/* It starts from the deep end, since in a tree it is mostly the last name alone that is missing. */
bool directory_make(const char *path, bool sync)
{
    Path made;
    path_set(&made, path, strlen(path));
    for (; made.length; path_pop(&made)) {
        while (made.length > 1 && made.text[made.length - 1] == '/')
            path_truncate(&made, made.length - 1);
        if (make_one(&made, sync))
            break;
        if (errno != ENOENT)
            return false;
    }
    const char *at = path + made.length;
    for (size_t length; (length = path_next_component(&at)) > 0; at += length) {
        path_set(&made, path, (size_t)(at - path) + length);
        if (!make_one(&made, sync))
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
