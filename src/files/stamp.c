#include "files/stamp.h"

#include <math.h>

#include "core/hash.h"

/* The kernel's file clock ticks at least every 10 ms, and FAT's every 2 seconds. */
static const double FINE_TICK = 0.02, COARSE_TICK = 2.02;
/* exFAT keeps hundredths of a second. */
enum { COARSE_NANOSECONDS = 10000000 };

/* NTFS and SMB keep tenths of a microsecond. */
static const double LEAST_TIME = 1e-6;

static double seconds_between(struct timespec from, struct timespec to)
{
    return difftime(to.tv_sec, from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) / 1e9;
}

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
    double age = seconds_between(changed, seen);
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

bool mtime_is_kept(const struct stat *original, const struct stat *copy)
{
    bool is_coarse = copy->st_mtim.tv_nsec % COARSE_NANOSECONDS == 0;
    return fabs(seconds_between(original->st_mtim, copy->st_mtim)) <
           (is_coarse ? COARSE_TICK : LEAST_TIME);
}

bool status_unchanged(const struct stat *before, const struct stat *now)
{
    return now->st_ino == before->st_ino && now->st_size == before->st_size &&
           now->st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}
