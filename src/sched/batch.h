/* A worker's jobs: those that it has gathered for its lane, and after them the one in hand. A job
 * stays in its place when the batch before it has run, and the other places are used again from the
 * first, so that small batches touch little memory. A worker that has no lane gathers none, and
 * only ever uses the job in hand. */
#pragma once

#include "sched/backlog.h"
#include "sched/sharing.h"

/* The output that a task of the lane is to make. */
typedef struct {
    Job *job;
    Output *output;
} TaskOwner;

typedef struct {
    Job *jobs;
    Output *outputs; /* the jobs' */
    int variant_count;
    int capacity, count;
    int first; /* the place of job 0, which is swapped with that of the job of this number */

    int fair_count;          /* this lane's part of the items that were left when the batch began */
    double delay_seconds;    /* of host work since the last file that the lane will decode */
    double encoding_seconds; /* of host work that waits for the batch's results */
    bool is_closed;          /* it should run before another job is begun */
    bool is_slow;            /* it holds a job that is slow on a lane */
    Backlog backlog;

    int task_count;
    LaneTask tasks[LANE_MAX_TASKS];
    TaskOwner owners[LANE_MAX_TASKS];
} Batch;

Batch *batch_create(int variant_count, Error *err);
void batch_destroy(Batch *batch); /* accepts NULL */

/* Job `count` is the one in hand. */
Job *batch_job(const Batch *batch, int index);

/* What the job needs of the budget, where it is to lie. That includes all that the CPU would need,
 * since the lane may decline it, and a worker that holds a batch cannot wait for memory. */
Footprint batch_need(const Job *job);

/* Adds the job in hand, which is loaded and routed through a lane, and decodes what the lane
 * cannot. False means that there is no room for it as it lies: the job has noted what it needs, and
 * has to be loaded again once the batch has run. */
bool batch_add(Worker *worker, Batch *batch, Job *job);
/* Counts work that the host has done while the batch waited. */
void batch_note_delay(Batch *batch, double seconds);

/* These three let the job in hand use the lane apart from the batch. The first gives the place for
 * the pixels that the host decodes, if any; false is as for batch_add. */
bool batch_find_room(Worker *worker, const Batch *batch, Job *job, Outputs outputs,
                     uint8_t **pixels);
/* `group` shares the output's decoding. */
LaneTask batch_task_for(const Job *job, const Output *output, Outputs group, const uint8_t *pixels);
/* False means that the CPU has to do the task. */
bool batch_run_aside(Worker *worker, LaneTask *task);

/* Runs the batch, which may be empty, and ends its jobs. If the GPU is lost, the worker gives up
 * its lane. */
void batch_run(Worker *worker, Batch *batch);
