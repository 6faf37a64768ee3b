/* The names and values that --each declares, and all their combinations. */
#pragma once

#include "cli/options.h"
#include "core/bindings.h"

/* All zeros is harmless to free. */
typedef struct {
    char *texts[MAX_BINDINGS]; /* the options' texts, cut into names and values */
    Bindings *combinations;    /* the last name's value changes fastest */
    int count;                 /* 1 without --each */
} Each;

bool each_parse(Each *each, const Options *options, Error *err);
void each_free(Each *each);
