#include "files/stamp.h"

#include "core/hash.h"

/* The kernel's file clock ticks at least every 10 ms, and FAT's every 2 seconds. */
static const double FINE_TICK = 0.02, COARSE_TICK = 2.02;
/* exFAT keeps hundredths of a second. */
enum { COARSE_NANOSECONDS = 10000000 };

uint64_t stamp_of(const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return NO_STAMP;
    uint64_t fields[] = {
        (uint64_t)status->st_size,        (uint64_t)status->st_ino,
        (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec,
        (uint64_t)status->st_ctim.tv_sec, (uint64_t)status->st_ctim.tv_nsec,
    };
    return hash_bytes(fields, sizeof fields, 0);
}

uint64_t stamp_if_settled(const struct stat *status, struct timespec seen)
{
    struct timespec changed = status->st_ctim;
    double age =
        difftime(seen.tv_sec, changed.tv_sec) + (double)(seen.tv_nsec - changed.tv_nsec) / 1e9;
    return age > (changed.tv_nsec ? FINE_TICK : COARSE_TICK) ? stamp_of(status) : NO_STAMP;
}

uint64_t stamp_if_same(const struct stat *written, const struct stat *now)
{
    /* Disks whose clocks tick this slowly also tend to make up their inode numbers. An mtime
     * alone may have come from another disk. */
    bool is_coarse = now->st_mtim.tv_nsec % COARSE_NANOSECONDS == 0 &&
                     now->st_ctim.tv_nsec % COARSE_NANOSECONDS == 0;
    return !is_coarse && status_unchanged(written, now) ? stamp_of(now) : NO_STAMP;
}

bool status_unchanged(const struct stat *before, const struct stat *now)
{
    return now->st_ino == before->st_ino && now->st_size == before->st_size &&
           now->st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}
