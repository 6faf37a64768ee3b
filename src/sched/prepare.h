/* The steps of a job that are the same on either back end: naming, opening, reading, probing and
 * planning. An output that is skipped or fails on the way is reported at once. */
#pragma once

#include "sched/job.h"

/* Names the outputs of the item that was claimed, and opens it unless they are all skipped. */
void job_start(Worker *worker, Job *job);

/* Reads the item into `to`, which has to last until the job ends or is loaded again. Then probes
 * it, plans each output, and finds the memory that they need. `past_cache` is for an item that
 * only the card is likely to read through. */
void job_load(Worker *worker, Job *job, uint8_t *to, bool past_cache);

/* Plans one pending output of a loaded job anew, as job_load does. */
void output_prepare(Worker *worker, Job *job, Output *output);
/* Two of its steps, which report nothing. The second refuses to replace a source with less. */
bool output_plan(Worker *worker, Job *job, Output *output, Error *err);
bool output_check_loss(Worker *worker, Job *job, const Output *output, Error *err);
