/* Whether a worker gets a lane for a job: when to start the GPU, and when to wait for it. */
#pragma once

#include "sched/job.h"

/* Tells the forecast of a routed job, and starts the GPU if the work that is left pays for that.
 * It may wait for the start-up, and then frees the worker's buffers. */
void consider_starting_gpu(Worker *worker, Job *job);

/* Whether the worker has a lane for the job, after taking one if need be. It may wait for one, and
 * then frees the worker's buffers. */
bool find_lane(Worker *worker, const Job *job);
