/* Paths as text. Nothing here touches the disk. */
#pragma once

#include <limits.h>

#include "core/base.h"

/* A path being built. What does not fit is left out, and `too_long` stays set. */
typedef struct {
    size_t length;
    bool too_long;
    char text[PATH_MAX];
} Path;

void path_set(Path *path, const char *text, size_t length);
void path_append(Path *path, const char *text, size_t length);
void path_append_text(Path *path, const char *text);
/* Appends after a slash, unless the path is empty or ends with one. */
void path_join(Path *path, const char *name, size_t length);
void path_truncate(Path *path, size_t length);
/* Removes the last component and the slash before it. */
void path_pop(Path *path);

/* The text, for a system call: an empty path is the working directory. */
static inline const char *path_or_dot(const Path *path)
{
    return path->length ? path->text : ".";
}

/* Whether the path is "-", which stands for standard input or output. */
bool path_is_standard(const char *path);
/* What follows the last slash. */
const char *path_name(const char *path);
/* The length of what precedes the name, that slash included. */
size_t path_directory_length(const char *path);
/* The dot before the name's extension, or the path's end. Dots that open a name do not count. */
const char *path_suffix(const char *path);
/* Moves `*at` to the next component other than ".", and gives its length, or 0 at the end. */
size_t path_next_component(const char **at);
bool component_is_parent(const char *component, size_t length);
