/* Hidden names that files bear on the way to their own, and that a signal must not leave behind.
 * Failures leave errno set. */
#pragma once

#include <pthread.h>

#include "core/base.h"

/* One thread's temporary name. Its lock is contended only when the process is about to die. */
typedef struct Temporary {
    pthread_mutex_t lock;
    int directory;
    char name[32]; /* empty while there is none */
    uint64_t serial;
    struct Temporary *next;
} Temporary;

void temporary_register(Temporary *temporary);
void temporary_unregister(Temporary *temporary);

/* Makes a file of that name, failing with EEXIST if there is one. */
typedef bool (*FileMaker)(void *context, const char *name);

bool temporary_make(Temporary *temporary, int directory, FileMaker make, void *context);

/* These two give an output its own name, and so count as unreported: see unreported.h.
 * Without `replace` the first fails with EEXIST if the name is taken. */
bool temporary_rename(Temporary *temporary, const char *name, bool replace);
bool temporary_bypass(Temporary *temporary, FileMaker make, void *context, const char *name);

/* For an output that will not get its name: removes the temporary one, if any. It keeps errno. */
void temporary_remove(Temporary *temporary);
/* For a process about to die of a signal: waits for the names that are being given, removes the
 * temporary ones, and blocks every later call for good. Call it from a thread, not a handler. */
void temporary_abandon_all(void);
