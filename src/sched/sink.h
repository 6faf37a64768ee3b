/* Where finished outputs go: to their files, under --check to a comparison with them, to an
 * archive, or nowhere. */
#pragma once

#include "sched/job.h"

/* Takes the output's bytes, and reports and ends it. */
void sink_deliver(Worker *worker, Job *job, Output *output, FileParts file);
