/* While a pipeline is parsed, a stage's `prepare` gets a Setup. Through it the stage learns which
 * values were given, points at a wrong one, and reads the files that it names. */
#pragma once

#include "core/buffer.h"
#include "planner/cache.h"
#include "stages/pipeline_params.h"
#include "stages/stage.h"

/* A piece of the pipeline's text. */
typedef struct {
    const char *start;
    size_t length;
} TextSpan;

/* All that decides a pipeline's results, other than its inputs. */
typedef struct {
    char **files; /* the paths that were read */
    int file_count;
    uint64_t fingerprint;
} Ingredients;

struct Setup {
    const PipelineParams *params;
    Cache *cache;
    const char *pipeline_path; /* NULL for a pipeline on the command line */
    Ingredients *ingredients;
    const Stage *stage;
    TextSpan values[MAX_PARAMS]; /* where each was given; all zeros if it was not */
    int unkeyed_values;          /* how many were given by position */
    TextSpan mistake;            /* where the caret goes */
};

/* Whether the user gave this value. */
bool setup_given(const Setup *setup, const char *key);
/* Puts the caret under this value, if it was given. Returns false. */
bool setup_blame(Setup *setup, const char *key);
/* Reads a file that the pipeline names, and counts it among the ingredients. */
bool setup_read_file(Setup *setup, const char *name, Buffer *contents, Error *err);

/* Reads a whole file, of at most `limit` bytes, into an empty buffer. A failure is a usage error.
 */
bool read_named_file(const char *path, size_t limit, Buffer *contents, Error *err);

/* Takes `path`, which was allocated or, for want of memory, is NULL. */
bool ingredients_add_file(Ingredients *ingredients, char *path, Error *err);
void ingredients_free(Ingredients *ingredients);
