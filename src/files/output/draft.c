/* There are three ways to write a draft. The times are for a new file of 4 kB on ext4.
 *
 * LINK_DESCRIPTOR, 52 us: the file is made without a name (O_TMPFILE) and linked into place, so
 *     nothing is left if the process is killed. Before Linux 6.10 only root may link it so.
 * LINK_THROUGH_PROC, 60 us: the same for everybody else, wherever /proc is mounted.
 * RENAME_TEMPORARY, 82 us: FAT, exFAT, NFS, SMB and most FUSE file systems have no unnamed files.
 *
 * A link cannot replace a file, so for that an unnamed file takes a temporary name at the end. */
#include "files/output/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "core/io.h"
#include "files/output/attributes.h"
#include "files/stamp.h"

enum { CHUNK_SIZE = 64 * 1024 };

/* Whether errno may be a failure of the method, rather than of this file. */
static bool method_is_at_fault(void)
{
    return errno != EEXIST && errno != ENOSPC && errno != EDQUOT && errno != ENAMETOOLONG;
}

static bool open_file(Draft *draft, const char *name, int flags)
{
    /* In place, the file is private until it has been given the old one's mode. */
    mode_t mode = draft->original ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    draft->fd = io_open(draft->directory, name, flags, mode);
    return draft->fd >= 0;
}

static bool create_named(void *draft, const char *name)
{
    return open_file(draft, name, O_WRONLY | O_CREAT | O_EXCL);
}

bool draft_open(Draft *draft)
{
    Drafter *drafter = draft->drafter;
    draft->fd = -1;
    draft->is_unnamed = drafter->method != RENAME_TEMPORARY;
    if (draft->is_unnamed) {
        if (open_file(draft, ".", O_RDWR | O_TMPFILE))
            return true;
        if (!method_is_at_fault())
            return false;
        drafter->method = RENAME_TEMPORARY;
        draft->is_unnamed = false;
    }
    return temporary_make(&drafter->temporary, draft->directory, create_named, draft);
}

void draft_discard(Draft *draft)
{
    io_close(draft->fd);
    draft->fd = -1;
    temporary_remove(&draft->drafter->temporary);
}

static bool link_unnamed(void *context, const char *name)
{
    const Draft *draft = context;
    DraftMethod *method = &draft->drafter->method;
    if (*method == LINK_DESCRIPTOR) {
        if (linkat(draft->fd, "", draft->directory, name, AT_EMPTY_PATH) == 0)
            return true;
        if (!method_is_at_fault())
            return false;
        *method = LINK_THROUGH_PROC;
    }
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", draft->fd);
    if (linkat(AT_FDCWD, descriptor, draft->directory, name, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (method_is_at_fault())
        *method = RENAME_TEMPORARY;
    return false;
}

static bool copy_content(int from, int to)
{
    uint8_t chunk[CHUNK_SIZE];
    if (lseek(from, 0, SEEK_SET) != 0)
        return false;
    ssize_t count;
    while ((count = io_read(from, chunk, sizeof chunk)) > 0)
        if (!io_write(to, (Bytes){chunk, (size_t)count}, (Bytes){0}))
            return false;
    return count == 0;
}

/* For an unnamed file that turns out to be impossible to link. */
static bool move_to_named(Draft *draft)
{
    int unnamed = draft->fd;
    bool moved = draft_open(draft) && copy_content(unnamed, draft->fd);
    io_close(unnamed);
    return moved;
}

static bool finish_content(const Draft *draft)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, draft->drafter->mtime};
    if (draft->drafter->sets_mtime && futimens(draft->fd, times) != 0)
        return false;
    if (draft->original && !attributes_copy(draft->original_path, draft->fd, draft->warnings))
        return false;
    return !draft->syncs || fsync(draft->fd) == 0 || errno == EINVAL;
}

/* A network file system may report a failed write no sooner than this. */
static bool close_file(Draft *draft)
{
    int fd = draft->fd;
    draft->fd = -1;
    return close(fd) == 0 || errno == EINTR;
}

/* ESTALE means that someone has changed the original, whose work a rename would destroy. */
static bool original_is_intact(const Draft *draft)
{
    struct stat now;
    if (fstatat(draft->directory, draft->name, &now, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    errno = ESTALE;
    return status_unchanged(draft->original, &now);
}

static bool rename_into_place(Draft *draft)
{
    Temporary *temporary = &draft->drafter->temporary;
    return close_file(draft) &&
           (!draft->status || fstatat(draft->directory, temporary->name, draft->status, 0) == 0) &&
           (!draft->original || original_is_intact(draft)) &&
           temporary_rename(temporary, draft->name, draft->replaces);
}

static bool commit_unnamed(Draft *draft)
{
    Temporary *temporary = &draft->drafter->temporary;
    if (draft->replaces)
        return temporary_make(temporary, draft->directory, link_unnamed, draft) &&
               rename_into_place(draft);
    return (!draft->status || fstat(draft->fd, draft->status) == 0) &&
           temporary_bypass(temporary, link_unnamed, draft, draft->name) && close_file(draft);
}

static bool commit(Draft *draft)
{
    if (!finish_content(draft))
        return false;
    if (!draft->is_unnamed)
        return rename_into_place(draft);
    if (commit_unnamed(draft))
        return true;
    return draft->drafter->method == RENAME_TEMPORARY && move_to_named(draft) &&
           finish_content(draft) && rename_into_place(draft);
}

bool draft_commit(Draft *draft)
{
    if (commit(draft))
        return true;
    draft_discard(draft);
    return false;
}
