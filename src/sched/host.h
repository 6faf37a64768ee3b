/* A loaded job's work on the host: all of it, or the part that a lane cannot do. */
#pragma once

#include "sched/sharing.h"

/* Decodes, filters, encodes and delivers every pending output. The worker's share of the budget
 * covers the job's peak. */
void host_convert(Worker *worker, Job *job);

/* Runs the output's plan, and keeps the decoded picture for the next if the budget has room. The
 * result lies in the worker's buffers. */
bool host_run_to_picture(Worker *worker, Job *job, Output *output, Image *result, Error *err);
/* Encodes the output from its finished pixels, and delivers it. */
void host_encode(Worker *worker, Job *job, Output *output, const Image *pixels);
/* Converts one page of several, and gives the file so far. It delivers and reports nothing. */
bool host_add_page(Worker *worker, Job *page, Output *output, Bytes *file, Error *err);
