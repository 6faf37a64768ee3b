/* Names with their values, for replacing {NAME} in a text. */
#pragma once

#include "core/error.h"

enum { MAX_BINDINGS = 16 };

typedef struct {
    const char *name, *value; /* borrowed */
} Binding;

/* All zeros has no names. */
typedef struct {
    Binding at[MAX_BINDINGS];
    int count;
} Bindings;

/* The binding whose {NAME} starts `text`, or NULL. `bindings` may be NULL, here and below. */
const Binding *bindings_match(const Bindings *bindings, const char *text);

/* A copy of `text` with each {NAME} replaced, to be given to free; or NULL. Other braces stay as
 * they are, and "{{" starts no name. */
char *bindings_expand(const Bindings *bindings, const char *text, Error *err);
