#include "core/bindings.h"

#include <string.h>

#include "core/buffer.h"

const Binding *bindings_match(const Bindings *bindings, const char *text)
{
    for (int i = 0; bindings && text[0] == '{' && i < bindings->count; i++) {
        const Binding *binding = &bindings->at[i];
        size_t length = strlen(binding->name);
        if (strncmp(text + 1, binding->name, length) == 0 && text[1 + length] == '}')
            return binding;
    }
    return NULL;
}

/* Gives the expansion's length, and writes it unless `to` is NULL. */
static size_t expand(const Bindings *bindings, const char *text, char *to)
{
    size_t total = 0;
    while (*text) {
        const Binding *binding = bindings_match(bindings, text);
        size_t literal = text[0] == '{' && text[1] == '{' ? 2 : 1;
        size_t length = binding ? strlen(binding->value) : literal;
        if (to)
            memcpy(to + total, binding ? binding->value : text, length);
        total = size_add(total, length);
        text += binding ? strlen(binding->name) + strlen("{}") : literal;
    }
    return total;
}

char *bindings_expand(const Bindings *bindings, const char *text, Error *err)
{
    char *expanded = allocate_zeroed(size_add(expand(bindings, text, NULL), 1), err);
    if (expanded)
        expand(bindings, text, expanded);
    return expanded;
}
