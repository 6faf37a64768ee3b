/* Loads a pipeline's text, from the command line or from a file, and points at mistakes in it. */
#pragma once

#include "pipeline/diagnostic.h"
#include "stages/setup.h"

typedef struct {
    char *path; /* NULL for the command line */
    char *text; /* UTF-8, ended by NUL, with a file's comments turned into spaces */
} Source;

/* `argument` is the pipeline itself or @FILE. The source has to be freed even on failure. */
bool source_load(Source *source, const char *argument, const Bindings *bindings, Error *err);
void source_free(Source *source);

/* Shows `span` as the place of the diagnostic's error. */
void source_point(const Source *source, TextSpan span, Diagnostic *diagnostic);

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}
