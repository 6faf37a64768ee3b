/* Directories and links on the disk. Failures leave errno set. */
#pragma once

#include <sys/stat.h>

#include "files/path.h"

/* The directory that was used last, kept open so that its path is not walked for every file. */
typedef struct {
    Path path;
    int fd; /* or -1 */
} DirectoryCursor;

void cursor_init(DirectoryCursor *cursor);
void cursor_close(DirectoryCursor *cursor);
/* Whether the cursor is open at the directory that holds `file`. */
bool cursor_holds(const DirectoryCursor *cursor, const char *file);
/* Opens the directory that holds `file`, making it if it is missing. */
bool cursor_enter(DirectoryCursor *cursor, const char *file, bool sync);
/* As fstatat, and faster for a row of files from one directory. */
bool cursor_stat(DirectoryCursor *cursor, const char *file, struct stat *status, int flags);

/* As mkdir -p. With `sync`, each new directory's name is put on the disk. */
bool directory_make(const char *path, bool sync);
/* Puts a directory's entries on the disk. `path` starts from `parent`, as for openat. */
bool directory_sync(int parent, const char *path);
/* A directory that cannot be read does not count as empty. */
bool directory_is_empty(const char *path);

enum { MAX_LINKS = 40 }; /* in a row, as in the kernel */

/* Replaces a path that names a link by the link's target. False if it names none. */
bool link_follow(Path *path);
/* The same, until it names no link. */
void link_follow_all(Path *path);
/* Whether the path leads to one of a process's open files, as /dev/stdout does. */
bool link_is_descriptor(const char *path);
/* Whether a file is of a kind that is written into, and never replaced. */
bool file_is_stream(const char *path, const struct stat *status);
