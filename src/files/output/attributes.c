#include "files/output/attributes.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Access control lists are among them, and so are a desktop's tags and ratings. */
static void copy_extended(const char *path, int fd)
{
    /* A list that the new file inherited from its directory would let more people in. */
    fremovexattr(fd, "system.posix_acl_access");
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t length = listxattr(path, names, sizeof names);
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t size = getxattr(path, names + at, value, sizeof value);
        if (size >= 0)
            fsetxattr(fd, names + at, value, (size_t)size, 0);
    }
}

bool attributes_copy(const char *path, const struct stat *old, int fd)
{
    mode_t mode = old->st_mode & ALLPERMS;
    if (fchown(fd, old->st_uid, (gid_t)-1) != 0)
        mode &= ~(mode_t)S_ISUID;
    if (fchown(fd, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_ISGID;
    copy_extended(path, fd);
    /* FAT and some network file systems have no modes to keep. */
    return fchmod(fd, mode) == 0 || errno == EPERM || errno == EOPNOTSUPP || errno == ENOSYS;
}
