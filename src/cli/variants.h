/* A command's variants: one for each combination of --each and each format of -f. */
#pragma once

#include "cli/each.h"
#include "sched/params.h"

typedef struct {
    Each each;
    Pipeline *pipelines[MAX_VARIANTS]; /* one for each combination, which its formats share */
    Variant *at;
    Naming namings[MAX_VARIANTS];
    Recipes recipes[MAX_VARIANTS];
    int count;
    Buffer files_read; /* the names of the pipelines' files, and then NULL */
} Variants;

/* Parses the pipelines. False leaves the cause in `diagnostic`, and `variants` to be freed. */
bool variants_make(Variants *variants, const Options *options, Diagnostic *diagnostic);
void variants_free(Variants *variants);
