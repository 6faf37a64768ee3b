/* Outputs that are there already, so that their input need not be opened. */
#pragma once

#include "sched/job.h"

/* If -n or --incremental lets the output be skipped, reports and ends it. */
void skip_if_done(Worker *worker, Job *job, Output *output);
