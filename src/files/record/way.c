#include "files/record/way.h"

#include <stdlib.h>
#include <string.h>

#include "files/directory.h"

/* As realpath, with a slash at the end, for a directory whose last names may be missing. */
static bool make_absolute(const char *directory, Path *absolute)
{
    Path existing;
    path_set(&existing, directory, strlen(directory));
    char real[PATH_MAX];
    struct stat status;
    while (existing.length && stat(existing.text, &status) != 0)
        path_pop(&existing);
    if (!realpath(path_or_dot(&existing), real))
        return false;
    path_set(absolute, real, strlen(real));
    const char *at = directory + existing.length;
    for (size_t length; (length = path_next_component(&at)) > 0; at += length) {
        if (component_is_parent(at, length))
            path_pop(absolute);
        else
            path_join(absolute, at, length);
    }
    path_join(absolute, "", 0);
    return true;
}

void find_way(const char *from_directory, const char *to_directory, Path *way)
{
    Path from, to;
    path_set(way, "", 0);
    if (!make_absolute(from_directory, &from) || !make_absolute(to_directory, &to))
        return;
    size_t shared = 0;
    for (size_t i = 0; from.text[i] && from.text[i] == to.text[i]; i++)
        if (from.text[i] == '/')
            shared = i + 1;
    for (size_t i = shared; i < from.length; i++)
        if (from.text[i] == '/')
            path_append_text(way, "../");
    path_append_text(way, to.text + shared);
}
