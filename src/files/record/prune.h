/* --prune: deletes the outputs that the record lists and the command no longer names. When in doubt
 * it keeps them. docs/incremental.md has the rules. */
#pragma once

#include "files/record/record.h"

typedef enum {
    PRUNE_DONE, /* or with a record that is read only, it would be */
    PRUNE_FAILED,
    PRUNE_KEPT_CHANGED,
    PRUNE_KEPT_INPUT,
} PruneOutcome;

/* Hears of one stale output. `cause` comes with PRUNE_FAILED. False ends the pruning with `err`. */
typedef bool (*PruneListener)(void *context, const char *path, PruneOutcome outcome,
                              const char *cause, Error *err);

/* Call it once, after a run that reached all its inputs, if the list has no gap. */
bool record_prune(Record *record, PruneListener listen, void *context, Error *err);
