/* Describes a mistake in a pipeline, with all that is needed to show it to the user. */
#pragma once

#include "core/error.h"

typedef struct {
    Error error;     /* with the file and line, and the name that was meant, where there are any */
    char line[256];  /* the text around the mistake; empty if it has no place */
    size_t at, span; /* the bytes of `line` to put the caret under */
    char usage[256]; /* the stage's usage line, or empty */
} Diagnostic;
