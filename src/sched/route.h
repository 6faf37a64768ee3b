/* Decides where each output's decoding, ops and encoding are to run. Nothing else does: the rest
 * of the scheduler follows the route, or falls back to the CPU when it finds no lane. */
#pragma once

#include "sched/job.h"

/* Whether a file of this format may turn out to be one that a lane decodes. */
bool route_may_decode_on_gpu(const ImageFormat *format);

/* Sets the loaded job's cost and its pending outputs' routes, as they are if a lane can be had.
 * Says whether they lead through one. */
bool route_job(Job *job, const RunParams *params);

/* The route that keeps all on the CPU. */
Route route_on_cpu(const char *reason);
