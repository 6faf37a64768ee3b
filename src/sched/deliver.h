#pragma once

#include "sched/job.h"

/* Ends a job by writing its output, or under --check by comparing it with what is there. */
void deliver(Worker *worker, Job *job, FileParts output);
