/* What -n and --incremental make of an output, be it a picture or an archive. */
#pragma once

#include "sched/run.h"

/* Whether it can be skipped, before its input is opened. The rest is as for record_is_current. */
bool upkeep_skips(const RunParams *params, const FileEntry *entry, FileMark *input_seen,
                  OutputSize *size, Warnings *warnings);
/* Adds it to the record, and ends the run if that cannot be done. */
void upkeep_record(Run *run, const RecordedWork *work);
