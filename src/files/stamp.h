/* A stamp is a hash of a file's size, inode, mtime and ctime. While it stays, so does the file. */
#pragma once

#include <sys/stat.h>
#include <time.h>

#include "core/base.h"

/* What nothing can be concluded from. */
enum { NO_STAMP = 0 };

/* Only a regular file has one. */
uint64_t stamp_of(const struct stat *status);
/* NO_STAMP for a file so new at `seen` that it could change again within its clock's tick. */
uint64_t stamp_if_settled(const struct stat *status, struct timespec seen);
/* The stamp of a file that was just written, or NO_STAMP if `now` may be of another file. */
uint64_t stamp_if_same(const struct stat *written, const struct stat *now);

/* Whether the copy has the original's mtime, as nearly as its disk can keep it. */
bool mtime_is_kept(const struct stat *original, const struct stat *copy);

/* Whether two looks saw one file with one content. A new link or mode makes no difference. */
bool status_unchanged(const struct stat *before, const struct stat *now);
