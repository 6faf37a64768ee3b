/* The jobs that a worker has gathered for its lane. */
#pragma once

#include "sched/job.h"

typedef struct {
    int count;
    int fair_count;      /* this lane's part of the files that were left when the batch began */
    double host_seconds; /* of decoding and encoding that the lane cannot do */
    bool expects_file;   /* the last file was read into the lane, so the next had better be too */
    LaneTask tasks[LANE_MAX_TASKS];
    Job *jobs[LANE_MAX_TASKS]; /* from `count` on, spare ones */
    Job storage[LANE_MAX_TASKS];
} Batch;

/* Free it with free(), once it is empty and none of its jobs is in use. */
Batch *batch_create(void);

/* Whether a lane should do this loaded job. */
bool batch_suits(const Run *run, const Job *job);

/* Loads the job in `*slot` and takes it over, leaving a spare there; or fails it, if it cannot be
 * loaded. False leaves the job to the CPU, which has to load it again. */
bool batch_add(Worker *worker, Batch *batch, Job **slot);

/* Runs the batch and ends its jobs. If the GPU is lost, the worker gives up its lane. A worker
 * without a lane has no jobs to run, and needs no batch. */
void batch_run(Worker *worker, Batch *batch);
