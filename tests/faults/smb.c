/* A library for LD_PRELOAD under which locks are as on an SMB mount, which flock(2) describes:
 * flock locks all of a file's bytes, and nobody may write bytes that have a shared lock. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "next.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

int flock(int fd, int operation)
{
    struct flock lock = {.l_type = F_UNLCK};
    if (operation & (LOCK_SH | LOCK_EX))
        lock.l_type = operation & LOCK_SH ? F_RDLCK : F_WRLCK;
    return fcntl(fd, operation & LOCK_NB ? F_OFD_SETLK : F_OFD_SETLKW, &lock);
}

/* The program only ever writes at a file's end. */
static bool end_is_locked(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    /* A descriptor is not told of its own locks. */
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    int other = open(path, O_RDONLY);
    if (other < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK, .l_start = status.st_size, .l_len = 1};
    bool locked = fcntl(other, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK;
    close(other);
    return locked;
}

ssize_t writev(int fd, const struct iovec *parts, int count)
{
    if (!end_is_locked(fd))
        return NEXT(writev)(fd, parts, count);
    errno = EACCES;
    return -1;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
