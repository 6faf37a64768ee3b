#include "files/path.h"

#include <string.h>
#include <strings.h>

void path_set(Path *path, const char *text, size_t length)
{
    path->too_long = false;
    path_truncate(path, 0);
    path_append(path, text, length);
}

void path_append(Path *path, const char *text, size_t length)
{
    size_t fitting = min_size(length, sizeof path->text - 1 - path->length);
    path->too_long |= fitting < length;
    memcpy(path->text + path->length, text, fitting);
    path_truncate(path, path->length + fitting);
}

void path_append_text(Path *path, const char *text)
{
    path_append(path, text, strlen(text));
}

void path_join(Path *path, const char *name, size_t length)
{
    if (path->length && path->text[path->length - 1] != '/')
        path_append_text(path, "/");
    path_append(path, name, length);
}

void path_truncate(Path *path, size_t length)
{
    path->length = length;
    path->text[length] = '\0';
}

void path_pop(Path *path)
{
    size_t length = path_directory_length(path->text);
    path_truncate(path, length > 1 ? length - 1 : length);
}

bool path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t path_directory_length(const char *path)
{
    return (size_t)(path_name(path) - path);
}

const char *path_suffix(const char *path)
{
    const char *name = path_name(path);
    while (*name == '.')
        name++;
    const char *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

size_t path_next_component(const char **at)
{
    for (;; ++*at) {
        size_t length = strcspn(*at, "/");
        bool skipped = length == 0 ? **at == '/' : length == 1 && **at == '.';
        if (!skipped)
            return length;
    }
}

bool component_is_parent(const char *component, size_t length)
{
    return length == 2 && memcmp(component, "..", 2) == 0;
}
