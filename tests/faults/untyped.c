/* A library for LD_PRELOAD under which directories list names without types, as some NFS and FUSE
 * mounts do. */
#include <dirent.h>

#include "next.h"

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved */
struct dirent64 *readdir64(DIR *directory)
{
    struct dirent64 *entry = NEXT(readdir64)(directory);
    if (entry)
        entry->d_type = DT_UNKNOWN;
    return entry;
}
