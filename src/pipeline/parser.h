/* Reads a pipeline's stages, and checks and prepares their values. */
#pragma once

#include "pipeline/source.h"

#define HINT_BAR "stages are joined by '|'"
#define HINT_COMMENT "a comment, which only a file can have, needs a space after its '#'"

/* A stage with its arguments. */
typedef struct {
    const Stage *stage;
    void *args;
    uint64_t fingerprint; /* of the pipeline as far as this */
} Call;

static inline bool call_only_moves_pixels(const Call *call)
{
    return call->stage->only_moves_pixels && call->stage->only_moves_pixels(call->args);
}

typedef struct {
    Call calls[MAX_STAGES];
    int count;
    int analysers[MAX_FINDINGS]; /* the indices of the calls that look at pixels */
    int analyser_count;
} CallList;

/* `setup` comes with all but its stage and spans. The list must be freed even after a failure. */
bool parse_calls(const Source *source, Setup *setup, CallList *list, Diagnostic *diagnostic);
void call_list_free(CallList *list);

/* Reads the values after a stage's colon into `args`, and moves `*at` to the stage's end. */
bool parse_values(Setup *setup, const char **at, void *args, Error *err);
/* Gives the values that were left out their defaults, and fails if one has to be given. */
bool parse_defaults(Setup *setup, void *args, Error *err);
