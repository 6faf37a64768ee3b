#include "files/output/permissions.h"

#include <endian.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>
#include <sys/stat.h>

enum { GROUP_SHIFT = 3 };

typedef struct posix_acl_xattr_header AclHeader;
typedef struct posix_acl_xattr_entry AclEntry;

mode_t mode_for_another_group(mode_t mode)
{
    mode_t common = mode & mode >> GROUP_SHIFT & S_IRWXO;
    return (mode & S_IRWXU) | common << GROUP_SHIFT | common;
}

/* The rights that every entry with one of the tags gives. Each tag is a bit. */
static unsigned common_rights(const uint8_t *acl, size_t size, unsigned tags)
{
    unsigned rights = ACL_READ | ACL_WRITE | ACL_EXECUTE;
    for (size_t at = sizeof(AclHeader); at < size; at += sizeof(AclEntry)) {
        AclEntry entry;
        memcpy(&entry, acl + at, sizeof entry);
        if (le16toh(entry.e_tag) & tags)
            rights &= le16toh(entry.e_perm);
    }
    return rights;
}

static void set_rights(uint8_t *acl, size_t size, unsigned tag, unsigned rights)
{
    for (size_t at = sizeof(AclHeader); at < size; at += sizeof(AclEntry)) {
        AclEntry entry;
        memcpy(&entry, acl + at, sizeof entry);
        if (le16toh(entry.e_tag) == tag)
            entry.e_perm = htole16((uint16_t)rights);
        memcpy(acl + at, &entry, sizeof entry);
    }
}

bool acl_for_another_group(uint8_t *acl, size_t size)
{
    const AclHeader known = {.a_version = htole32(POSIX_ACL_XATTR_VERSION)};
    if (size % sizeof(AclEntry) != sizeof known || memcmp(acl, &known, sizeof known) != 0)
        return false;
    unsigned others = common_rights(acl, size, ACL_GROUP_OBJ | ACL_MASK | ACL_OTHER);
    set_rights(acl, size, ACL_GROUP_OBJ, others & common_rights(acl, size, ACL_GROUP));
    set_rights(acl, size, ACL_OTHER, others);
    return true;
}
