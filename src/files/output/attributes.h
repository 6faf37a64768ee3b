#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Gives the open file the mode of the file at `path`, whose status is `old`, and as much of its
 * owner, group and extended attributes as this user may. False leaves errno set. */
bool attributes_copy(const char *path, const struct stat *old, int fd);
