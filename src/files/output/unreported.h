/* Counts the outputs that have their names but are not in the log yet, so that a signal can wait
 * for them. An output is reported by the thread that named it, before that thread names another. */
#pragma once

#include <stdbool.h>

/* This thread is about to give an output its name. */
void unreported_add(void);
/* It has logged what came of that. Harmless if it has named nothing. */
void unreported_clear(void);
bool unreported_remain(void);
