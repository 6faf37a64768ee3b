/* Reads a list of names, one a line or separated by NULs. */
#pragma once

#include "core/error.h"

typedef bool (*NameHandler)(void *context, const char *name, Error *err);

/* "-" is standard input. A list that cannot be read or understood is ERR_USAGE. */
bool list_file_read(const char *path, bool null_separated, NameHandler handle, void *context,
                    Error *err);
