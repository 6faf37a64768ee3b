#include "pipeline/setup.h"

#include <stdlib.h>
#include <string.h>

#include "core/hash.h"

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

bool setup_read_file(Setup *setup, const char *name, Buffer *contents, Error *err)
{
    Ingredients *ingredients = setup->ingredients;
    char *path = source_resolve(setup->source, name);
    if (!ingredients_add_file(ingredients, path, err) ||
        !source_read_file(path, MAX_FILE_BYTES, contents, err))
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
