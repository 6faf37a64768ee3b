#include "files/output/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/hash.h"
#include "files/output/unreported.h"

enum { MAX_ATTEMPTS = 100 };

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static Temporary *registry;
static atomic_bool abandoned;

/* The flag stops every thread at once, while the locks are still being taken one by one. */
static void lock_unless_abandoned(Temporary *temporary)
{
    while (abandoned)
        pause();
    pthread_mutex_lock(&temporary->lock);
}

void temporary_register(Temporary *temporary)
{
    /* Other threads, processes and machines may be writing to the same directory. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t origin[] = {(uint64_t)now.tv_sec, (uint64_t)now.tv_nsec, (uint64_t)getpid(),
                         (uintptr_t)temporary};
    *temporary = (Temporary){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .serial = hash_bytes(origin, sizeof origin, 0)};
    pthread_mutex_lock(&registry_lock);
    temporary->next = registry;
    registry = temporary;
    pthread_mutex_unlock(&registry_lock);
}

void temporary_unregister(Temporary *temporary)
{
    unreported_clear();
    pthread_mutex_lock(&registry_lock);
    Temporary **link = &registry;
    while (*link != temporary)
        link = &(*link)->next;
    *link = temporary->next;
    pthread_mutex_unlock(&registry_lock);
    pthread_mutex_destroy(&temporary->lock);
}

bool temporary_make(Temporary *temporary, int directory, FileMaker make, void *context)
{
    lock_unless_abandoned(temporary);
    temporary->directory = directory;
    bool made;
    int attempts = 0;
    do {
        snprintf(temporary->name, sizeof temporary->name, ".imgkiln-%016" PRIx64 ".tmp",
                 temporary->serial++);
        made = make(context, temporary->name);
    } while (!made && errno == EEXIST && ++attempts < MAX_ATTEMPTS);
    if (!made)
        temporary->name[0] = '\0';
    pthread_mutex_unlock(&temporary->lock);
    return made;
}

/* Local disks and SMB have the first way. NFS has only the second. FUSE file systems such as
 * exfat-fuse have neither, and there -n leaves room for a race. */
static bool rename_unless_taken(int directory, const char *from, const char *to)
{
    if (renameat2(directory, from, directory, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno != EEXIST && linkat(directory, from, directory, to, 0) == 0)
        return unlinkat(directory, from, 0) == 0;
    struct stat status;
    if (fstatat(directory, to, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        errno = EEXIST;
        return false;
    }
    return renameat(directory, from, directory, to) == 0;
}

bool temporary_rename(Temporary *temporary, const char *name, bool replace)
{
    lock_unless_abandoned(temporary);
    unreported_add();
    int directory = temporary->directory;
    bool renamed = replace ? renameat(directory, temporary->name, directory, name) == 0
                           : rename_unless_taken(directory, temporary->name, name);
    if (renamed)
        temporary->name[0] = '\0';
    pthread_mutex_unlock(&temporary->lock);
    return renamed;
}

bool temporary_bypass(Temporary *temporary, FileMaker make, void *context, const char *name)
{
    lock_unless_abandoned(temporary);
    unreported_add();
    bool made = make(context, name);
    if (!made)
        unreported_clear();
    pthread_mutex_unlock(&temporary->lock);
    return made;
}

static void remove_locked(Temporary *temporary)
{
    if (temporary->name[0])
        unlinkat(temporary->directory, temporary->name, 0);
    temporary->name[0] = '\0';
}

void temporary_remove(Temporary *temporary)
{
    int code = errno;
    unreported_clear();
    pthread_mutex_lock(&temporary->lock);
    remove_locked(temporary);
    pthread_mutex_unlock(&temporary->lock);
    errno = code;
}

void temporary_abandon_all(void)
{
    abandoned = true;
    pthread_mutex_lock(&registry_lock);
    for (Temporary *temporary = registry; temporary; temporary = temporary->next) {
        pthread_mutex_lock(&temporary->lock);
        remove_locked(temporary);
    }
}
