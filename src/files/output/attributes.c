#include "files/output/attributes.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "core/text.h"
#include "files/output/permissions.h"

#define POSIX_ACL "system.posix_acl_access"

/* The new file stays private to its owner until its access is complete. */
enum { PRIVATE_MODE = S_IRUSR | S_IWUSR };

typedef struct {
    const char *path;
    int fd;
    Warnings *warnings;
    bool keeps_group;
    char names[XATTR_LIST_MAX];
    size_t names_size;
    uint8_t value[XATTR_SIZE_MAX];
} Transfer;

static bool is_unsupported(void)
{
    return errno == EOPNOTSUPP || errno == ENOSYS;
}

/* NFS and SMB have access control lists of their own kinds, under the same prefix. */
static bool is_access_list(const char *name)
{
    return strncmp(name, "system.", strlen("system.")) == 0;
}

/* The kernel keeps these for itself, and they are true of the old bytes alone. */
static bool vouches_for_content(const char *name)
{
    return strcmp(name, "security.ima") == 0 || strcmp(name, "security.evm") == 0;
}

/* A security label may be impossible to set, and yet be the one that the file was born with. */
static bool has_value(int fd, const char *name, const uint8_t *value, size_t size)
{
    uint8_t present[NAME_MAX];
    return fgetxattr(fd, name, present, sizeof present) == (ssize_t)size &&
           memcmp(present, value, size) == 0;
}

static bool copy_attribute(Transfer *transfer, const char *name)
{
    ssize_t length = getxattr(transfer->path, name, transfer->value, sizeof transfer->value);
    if (length < 0)
        return errno == ENODATA;
    size_t size = (size_t)length;
    if (is_access_list(name) && !transfer->keeps_group &&
        !(strcmp(name, POSIX_ACL) == 0 && acl_for_another_group(transfer->value, size)))
        return false;
    return fsetxattr(transfer->fd, name, transfer->value, size, 0) == 0 ||
           has_value(transfer->fd, name, transfer->value, size);
}

/* False if the file may have attributes that are not known. */
static bool list_attributes(Transfer *transfer)
{
    ssize_t size = listxattr(transfer->path, transfer->names, sizeof transfer->names);
    transfer->names_size = size > 0 ? (size_t)size : 0;
    return size >= 0 || is_unsupported();
}

static const char *next_name(const Transfer *transfer, const char *name)
{
    name = name ? name + strlen(name) + 1 : transfer->names;
    return name < transfer->names + transfer->names_size ? name : NULL;
}

/* A desktop's tags and ratings are among them. They can be set only while the file is writable. */
static void copy_plain_attributes(Transfer *transfer)
{
    const char *lost = NULL;
    int lost_count = 0;
    if (transfer->names_size)
        fchmod(transfer->fd, PRIVATE_MODE);
    for (const char *name = NULL; (name = next_name(transfer, name));) {
        if (!is_access_list(name) && !vouches_for_content(name) &&
            !copy_attribute(transfer, name)) {
            lost = name;
            lost_count++;
        }
    }
    if (lost_count == 1)
        warnings_add(transfer->warnings, "its extended attribute %.100s could not be kept", lost);
    else if (lost_count)
        warnings_add(transfer->warnings, "%d extended attributes could not be kept, such as %.100s",
                     lost_count, lost);
}

/* Setting a list sets the permission bits too, and `*mode` follows. */
static bool copy_access_lists(Transfer *transfer, mode_t *mode)
{
    /* A list that the new file inherited from its directory would let more people in. */
    if (fremovexattr(transfer->fd, POSIX_ACL) != 0 && fgetxattr(transfer->fd, POSIX_ACL, 0, 0) > 0)
        return false;
    for (const char *name = NULL; (name = next_name(transfer, name));) {
        if (!is_access_list(name))
            continue;
        struct stat status;
        if (!copy_attribute(transfer, name) || fstat(transfer->fd, &status) != 0)
            return false;
        *mode = status.st_mode & ACCESSPERMS;
    }
    return true;
}

/* FAT and some network file systems have no modes to keep. */
static bool set_mode(int fd, mode_t mode)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && (status.st_mode & ALLPERMS) == mode)
        return true; /* and chmod would rewrite an NFS access list */
    return fchmod(fd, mode) == 0 || errno == EPERM || is_unsupported();
}

/* Such file systems also refuse chown, or ignore it, so it is the result that counts. */
static bool change_owner(int fd, uid_t owner, gid_t group, struct stat *result)
{
    return (fchown(fd, owner, group) == 0 || errno != EIO) && fstat(fd, result) == 0;
}

static bool copy_access(Transfer *transfer, const struct stat *old)
{
    int fd = transfer->fd;
    struct stat now;
    if (!change_owner(fd, (uid_t)-1, old->st_gid, &now))
        return false;
    transfer->keeps_group = now.st_gid == old->st_gid;
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (!transfer->keeps_group)
        mode = mode_for_another_group(mode);

    bool listed = list_attributes(transfer);
    copy_plain_attributes(transfer);
    if (!listed || !copy_access_lists(transfer, &mode)) {
        mode &= S_IRWXU;
        warnings_add(transfer->warnings, "its %s could not be kept, so only its owner has access",
                     listed ? "access control list" : "extended attributes");
    }
    /* The owner comes last, since a file that was given away can no longer be changed. */
    if (!set_mode(fd, mode) || !change_owner(fd, old->st_uid, (gid_t)-1, &now))
        return false;
    mode_t special =
        S_ISVTX | (now.st_uid == old->st_uid ? S_ISUID : 0) | (transfer->keeps_group ? S_ISGID : 0);
    return !(old->st_mode & special) || set_mode(fd, mode | (old->st_mode & special));
}

static void warn_of_changes(const struct stat *old, const struct stat *now, Warnings *warnings)
{
    char changes[sizeof warnings->messages[0]] = "";
    if (now->st_uid != old->st_uid)
        text_append(changes, sizeof changes, ", its owner from %u to %u", old->st_uid, now->st_uid);
    if (now->st_gid != old->st_gid)
        text_append(changes, sizeof changes, ", its group from %u to %u", old->st_gid, now->st_gid);
    if ((now->st_mode ^ old->st_mode) & ALLPERMS)
        text_append(changes, sizeof changes, ", its mode from %04o to %04o",
                    old->st_mode & ALLPERMS, now->st_mode & ALLPERMS);
    if (*changes)
        warnings_add(warnings, "replacing it changed%s", changes + 1);
    if (old->st_nlink > 1)
        warnings_add(warnings, "it had other hard links, which still lead to the old picture");
}

bool attributes_copy(const char *path, int fd, Warnings *warnings)
{
    Transfer transfer; /* large, and so not cleared */
    transfer.path = path;
    transfer.fd = fd;
    transfer.warnings = warnings;
    /* The mode may have been narrowed since the file was read. */
    struct stat old, now;
    if (stat(path, &old) != 0 || !copy_access(&transfer, &old) || fstat(fd, &now) != 0)
        return false;
    warn_of_changes(&old, &now, warnings);
    return true;
}
