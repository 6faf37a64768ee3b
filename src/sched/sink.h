/* Where finished outputs go: to their files, or under --check to a comparison with them. */
#pragma once

#include "sched/job.h"

/* Whether -n or --incremental lets the output be skipped, before its input is opened. */
bool sink_has_already(const RunParams *params, Output *output);

/* Takes the output's bytes, and reports and ends it. */
void sink_deliver(Worker *worker, Job *job, Output *output, FileParts file);
