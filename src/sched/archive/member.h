/* An archive's picture as the scheduler's item: where it comes from, and where its result and its
 * report go. */
#pragma once

#include "files/input.h"
#include "files/output/output.h"
#include "sched/archive/stretch.h"
#include "sched/worker.h"

/* As shelf_claim, for the next picture of the worker's stretch or of a new one. */
Claim member_claim(Worker *worker, bool has_batch, Member **member);

/* Its archive's place in the run. */
size_t member_archive_index(const Member *member);
/* Names its archive and that one's output, and the picture's format. */
void member_entry(const Member *member, FileEntry *entry);
/* Fails if the archive's scan has found it unfit. */
bool member_open(const Member *member, Input *input, Error *err);

/* Copies the result to its stretch. If that cannot be done, the archive fails too. */
bool member_store(Worker *worker, Member *member, FileParts file, Error *err);
/* Ends it. A good picture's report waits for the rest of its sample, and shares its fate. `report`
 * is NULL for one that the run no longer wants. */
void member_finish(Worker *worker, Member *member, const FileReport *report);
