/* --help, on standard output. */
#pragma once

#include "core/error.h"

/* `topic` is NULL for the overview, a stage's name, "stages" or "options". */
bool help_print(const char *topic, Error *err);
bool help_has_topic(const char *word);
