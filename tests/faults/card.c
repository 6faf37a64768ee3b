/* A library for LD_PRELOAD under which every disk is like a camera's card under FUSE:
 *   - names that differ in case, in dots at their end or in how they encode an accented e are one;
 *   - each spelling of a name has an inode number of its own;
 *   - there are no unnamed files, no hard links and no renames that refuse to replace.
 * With CARD_UNSEEN=NAME, that spelling seems free, as it does for a while after a failed look-up.
 */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "next.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

enum { MAX_DESCRIPTORS = 1024, SALT_FACTOR = 31 };

/* A path as the real disk spells it, and what the difference adds to its inode number. */
typedef struct {
    char text[PATH_MAX];
    ino_t salt;
} RealPath;

static _Atomic ino_t salt_of_descriptor[MAX_DESCRIPTORS];

static void fold(const char *name, char folded[NAME_MAX + 1])
{
    static const char composed[] = "\xc3\xa9", decomposed[] = "e\xcc\x81";
    size_t length = 0;
    for (; *name && length + 2 <= NAME_MAX; name++) {
        if (strncmp(name, decomposed, strlen(decomposed)) == 0) {
            length = (size_t)(stpcpy(folded + length, composed) - folded);
            name += strlen(decomposed) - 1;
        } else {
            folded[length++] = (char)tolower((unsigned char)*name);
        }
    }
    while (length > 2 && folded[length - 1] == '.')
        length--;
    folded[length] = '\0';
}

/* Appends the name as the directory at `path` spells it, or else as it is. */
static void append_name(int from, RealPath *path, const char *name)
{
    char wanted[NAME_MAX + 1], listed[NAME_MAX + 1];
    fold(name, wanted);
    int fd = NEXT(openat64)(from, *path->text ? path->text : ".", O_RDONLY | O_DIRECTORY);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    const char *real = name;
    for (const struct dirent *entry; directory && real == name && (entry = readdir(directory));) {
        fold(entry->d_name, listed);
        if (strcmp(listed, wanted) == 0)
            real = entry->d_name;
    }
    for (const char *at = name; *at && strcmp(real, name) != 0; at++)
        path->salt = path->salt * SALT_FACTOR + (unsigned char)*at;
    size_t used = strlen(path->text);
    snprintf(path->text + used, sizeof path->text - used, "%s", real);
    if (directory)
        closedir(directory);
}

static RealPath resolve(int from, const char *path)
{
    bool inherits = from >= 0 && from < MAX_DESCRIPTORS && *path != '/';
    RealPath real = {.salt = inherits ? salt_of_descriptor[from] : 0};
    while (*path) {
        char name[PATH_MAX];
        int length = *path == '/' ? 1 : (int)strcspn(path, "/");
        snprintf(name, sizeof name, "%.*s", length, path);
        append_name(from, &real, name);
        path += length;
    }
    return real;
}

static int note_descriptor(int fd, ino_t salt)
{
    if (fd >= 0 && fd < MAX_DESCRIPTORS)
        salt_of_descriptor[fd] = salt;
    return fd;
}

static int refuse(int code)
{
    errno = code;
    return -1;
}

static int open_from(int from, const char *path, int flags, va_list rest)
{
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return refuse(EOPNOTSUPP);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    RealPath real = resolve(from, path);
    return note_descriptor(NEXT(openat64)(from, real.text, flags, mode), real.salt);
}

int openat64(int from, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_from(from, path, flags, rest);
    va_end(rest);
    return fd;
}

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_from(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

DIR *opendir(const char *path)
{
    int fd = open64(path, O_RDONLY | O_DIRECTORY);
    return fd < 0 ? NULL : fdopendir(fd);
}

int fstatat64(int from, const char *path, struct stat64 *status, int flags)
{
    const char *unseen = getenv("CARD_UNSEEN");
    if (unseen && strcmp(basename(path), unseen) == 0 && !strstr(path, ".tmp/"))
        return refuse(ENOENT);
    RealPath real = resolve(from, path);
    int result = NEXT(fstatat64)(from, real.text, status, flags);
    if (result == 0)
        status->st_ino += real.salt;
    return result;
}

int stat64(const char *path, struct stat64 *status)
{
    return fstatat64(AT_FDCWD, path, status, 0);
}

int lstat64(const char *path, struct stat64 *status)
{
    return fstatat64(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int fstat64(int fd, struct stat64 *status)
{
    return fstatat64(fd, "", status, AT_EMPTY_PATH);
}

int mkdir(const char *path, mode_t mode)
{
    return mkdirat(AT_FDCWD, resolve(AT_FDCWD, path).text, mode);
}

int renameat(int old_from, const char *old_path, int new_from, const char *new_path)
{
    return NEXT(renameat)(old_from, old_path, new_from, resolve(new_from, new_path).text);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

int renameat2(int old_from, const char *old_path, int new_from, const char *new_path,
              unsigned flags)
{
    return refuse(EINVAL);
}

int linkat(int old_from, const char *old_path, int new_from, const char *new_path, int flags)
{
    return refuse(EPERM);
}

/* NOLINTEND(misc-unused-parameters) */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
