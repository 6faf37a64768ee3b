/* Loads a pipeline's text, from the command line or from a file, and points at mistakes in it. */
#pragma once

#include "pipeline/diagnostic.h"
#include "stages/setup.h"

typedef struct {
    const char *path; /* NULL for the command line */
    char *text;       /* UTF-8, ended by NUL, with a file's comments turned into spaces */
} Source;

/* `argument` is the pipeline itself or @FILE, and is borrowed. */
bool source_load(Source *source, const char *argument, Error *err);
void source_free(Source *source);

/* Shows `span` as the place of the diagnostic's error. */
void source_point(const Source *source, TextSpan span, Diagnostic *diagnostic);

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}
