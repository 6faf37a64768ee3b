/* The record knows outputs by their spelling. This asks the disk whether one that seems stale is a
 * file that the command reads or names after all: through a link, in other letters, or in another
 * shard. */
#pragma once

#include "files/record/stale.h"

/* Sets each file's `use`. It fails only for want of memory. */
bool find_uses(StaleFiles *stale, const FileList *list, Error *err);
