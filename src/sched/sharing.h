/* Which of a job's outputs can share work. Those that want the same luma and reduction share a
 * decode of the union of their regions, and those with the same plan share its result too. Sharing
 * never changes a byte. */
#pragma once

#include "sched/job.h"

/* A view of some outputs of one job. */
typedef struct {
    Output **at;
    int count;
    bool may_share;
} Outputs;

/* The pending outputs, with those that can share side by side. They have all been planned. */
Outputs pending_outputs(const Job *job, Output *storage[MAX_VARIANTS]);

/* Each takes the first output off `rest`, with all that share its decode, or its plan. */
Outputs take_same_decode(Outputs *rest);
Outputs take_same_plan(Outputs *rest);

/* Whether outputs that share a decode all have one plan. */
bool has_one_plan(Outputs group);
/* The decode that serves them all, and the shape that it gives. */
DecodeRequest shared_request(Outputs group);
Shape shared_shape(Outputs group);

void outputs_fail(Worker *worker, Job *job, Outputs group, const Error *err);
