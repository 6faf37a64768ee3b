/* Hands a file's owner, group, mode and extended attributes on to the file that replaces it. */
#pragma once

#include "core/error.h"

/* Gives the open file as much of what the file at `path` has as this user may, and warns of the
 * rest. Nobody gains access by what is left out. False leaves errno set. */
bool attributes_copy(const char *path, int fd, Warnings *warnings);
