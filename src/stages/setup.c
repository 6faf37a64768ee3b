#include "stages/setup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/hash.h"
#include "core/io.h"

enum { MAX_FILE_BYTES = 1 << 30 };

static TextSpan value_of(const Setup *setup, const char *key)
{
    for (int i = 0; i < setup->stage->param_count; i++)
        if (strcmp(setup->stage->params[i].name, key) == 0)
            return setup->values[i];
    return (TextSpan){0};
}

bool setup_given(const Setup *setup, const char *key)
{
    return value_of(setup, key).start != NULL;
}

bool setup_blame(Setup *setup, const char *key)
{
    if (setup_given(setup, key))
        setup->mistake = value_of(setup, key);
    return false;
}

static bool read_to_end(int fd, size_t limit, Buffer *contents, Error *err)
{
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    if (expected <= limit &&
        !(buffer_reserve(contents, expected + 1, err) && io_read_rest(fd, limit, contents, err)))
        return false;
    if (max_size(expected, contents->size) > limit)
        return error_set(err, ERR_USAGE, "larger than the limit of %zu MB", limit >> 20);
    return true;
}

bool read_named_file(const char *path, size_t limit, Buffer *contents, Error *err)
{
    int fd = io_open(AT_FDCWD, path, O_RDONLY, 0);
    if (fd < 0)
        return error_from_errno(err, ERR_USAGE, errno, "%s", path);
    bool done = read_to_end(fd, limit, contents, err);
    io_close(fd);
    return done || error_prefix(err, "%s", path);
}

/* A pipe has no directory of its own, so names in one are relative to the current directory. */
static int directory_length(const char *path)
{
    struct stat status;
    const char *slash = path ? strrchr(path, '/') : NULL;
    if (!slash || strcmp(path, "/dev/stdin") == 0 || stat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return 0;
    return (int)(slash + 1 - path);
}

/* A name is relative to the pipeline's file. The path is to be freed; NULL if memory is short. */
static char *resolve(const char *pipeline_path, const char *name)
{
    int length = name[0] == '/' ? 0 : directory_length(pipeline_path);
    char *path = NULL;
    return asprintf(&path, "%.*s%s", length, length ? pipeline_path : "", name) < 0 ? NULL : path;
}

bool setup_read_file(Setup *setup, const char *name, Buffer *contents, Error *err)
{
    Ingredients *ingredients = setup->ingredients;
    char *path = resolve(setup->pipeline_path, name);
    if (!ingredients_add_file(ingredients, path, err) ||
        !read_named_file(path, MAX_FILE_BYTES, contents, err))
        return false;
    ingredients->fingerprint = hash_bytes(contents->data, contents->size, ingredients->fingerprint);
    return true;
}

bool ingredients_add_file(Ingredients *ingredients, char *path, Error *err)
{
    size_t size = ((size_t)ingredients->file_count + 1) * sizeof(char *);
    char **files = path ? (char **)realloc((void *)ingredients->files, size) : NULL;
    if (!files) {
        free(path);
        error_out_of_memory(err);
        return false;
    }
    files[ingredients->file_count++] = path;
    ingredients->files = files;
    return true;
}

void ingredients_free(Ingredients *ingredients)
{
    for (int i = 0; i < ingredients->file_count; i++)
        free(ingredients->files[i]);
    free((void *)ingredients->files);
}
