/* A stage such as `trim` has to see the picture before it can plan. Until it has, its output's plan
 * ends before that stage. This runs such a plan, on a lane or on the CPU, shows the stage the
 * result, and plans the output again from its start. */
#pragma once

#include "sched/batch.h"

/* The first pending output whose plan is not yet whole, or NULL. */
Output *job_next_to_analyse(const Job *job);

/* Takes an output of the job in hand, which is loaded and routed, past one such stage. False means
 * "full", as for batch_add; what has been found outlasts the loading that follows. */
bool analyse_output(Worker *worker, Batch *batch, Job *job, Output *output, bool has_lane);

/* Only runs the output's plan on the CPU, and adds to its findings. The worker's share covers what
 * that takes. */
bool analyse_on_cpu(Worker *worker, Job *job, Output *output, Error *err);
