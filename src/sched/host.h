/* A loaded job's work on the host: all of it, or the part that a lane cannot do. */
#pragma once

#include "sched/job.h"

/* Decodes, filters and encodes, and ends the job. The worker's share covers its peak. */
void host_convert(Worker *worker, Job *job);

/* Fills `pixels`, of shape plan->decoded. */
bool host_decode(Worker *worker, Job *job, const Image *pixels, Error *err);
/* The file's bytes last until the worker next encodes. */
bool host_encode(Worker *worker, const Job *job, const Image *pixels, Bytes *file, Error *err);
