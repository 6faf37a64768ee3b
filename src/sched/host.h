/* A loaded job's work on the host: all of it, or the part that a lane cannot do. */
#pragma once

#include "sched/sharing.h"

/* Decodes, filters, encodes and delivers every pending output. The worker's share of the budget
 * covers the job's peak. */
void host_convert(Worker *worker, Job *job);

/* Fills `pixels`, whose shape is the group's shared_shape. False: the group has failed. */
bool host_decode(Worker *worker, Job *job, Outputs group, const Image *pixels);
/* Encodes the output from its finished pixels, and delivers it. */
void host_encode(Worker *worker, Job *job, Output *output, const Image *pixels);
