/* The memory that a loaded job takes on the CPU. That decides whether it fits the budget wherever
 * it runs, so that its fate is the same on both back ends. */
#pragma once

#include "sched/job.h"

/* What the output needs when it is made alone. */
Footprint output_need(const Run *run, const Job *job, const Output *output);
/* Fails, naming the limit, if the output would not fit even alone. */
bool output_fits_budget(const Run *run, const Job *job, const Output *output, Error *err);

/* Sets the job's `peak` and `is_tight`. Each pending output fits the budget. */
void job_find_peak(const Run *run, Job *job);
