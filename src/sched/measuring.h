/* --measure, for one output: on the host, or by a lane with the rest of its task. */
#pragma once

#include "sched/job.h"

/* Finds the thumbnail's plan, if the planned output needs one. */
bool measuring_plan(const Run *run, Output *output, Error *err);
/* Adds what the host would need. It measures a whole result. */
void measuring_add_need(const Output *output, Footprint *need);

bool measure_on_host(Worker *worker, Output *output, const Image *result, Error *err);
/* Takes what the lane has found. */
void measure_from_task(Output *output, const LaneTask *task);
