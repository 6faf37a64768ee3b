/* A pipeline's text, from the command line or from a file, and the files that it names. */
#pragma once

#include "core/buffer.h"
#include "pipeline/pipeline.h"

typedef struct {
    const char *path; /* NULL for the command line */
    char *text;       /* UTF-8, ended by NUL, with a file's comments turned into spaces */
} Source;

/* A piece of a source's text. */
typedef struct {
    const char *start;
    size_t length;
} TextSpan;

/* `argument` is the pipeline itself or @FILE, and is borrowed. */
bool source_load(Source *source, const char *argument, Error *err);
void source_free(Source *source);

/* The path, to be freed, of a file that the source names. NULL if memory is short. */
char *source_resolve(const Source *source, const char *name);
/* Reads a whole file, of at most `limit` bytes, into an empty buffer. */
bool source_read_file(const char *path, size_t limit, Buffer *contents, Error *err);

/* Shows `span` as the place of the diagnostic's error. */
void source_point(const Source *source, TextSpan span, Diagnostic *diagnostic);

static inline bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}
