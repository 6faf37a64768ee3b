/* The jobs that a worker has gathered for its lane. */
#pragma once

#include "sched/job.h"

typedef struct {
    Lane *lane; /* NULL while the worker has none */
    int count;
    int fair_count;      /* this lane's part of the files that were left when it began */
    size_t pinned;       /* for the inputs and the results */
    double host_seconds; /* of decoding and encoding that the lane cannot do */
    LaneTask tasks[LANE_MAX_TASKS];
    Job *jobs[LANE_MAX_TASKS]; /* from `count` on, spare ones */
    Job storage[LANE_MAX_TASKS];
} Batch;

/* Free it with free(), once it is empty and no job of its own is in use. */
Batch *batch_create(void);

/* Whether a lane should do this loaded job. */
bool batch_suits(const Run *run, const Job *job);

/* Loads a job that has been started and takes it over, leaving a spare in `*job`; a file that
 * cannot be loaded fails. False leaves the job, to be loaded again, for the CPU. */
bool batch_add(Worker *worker, Batch *batch, Job **job);
