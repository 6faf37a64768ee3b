/* A batch takes as long as its slowest picture, and a JPEG with refinement scans takes a lane many
 * times as long as a baseline one, however few there are. So a worker that meets such files among
 * others puts them off until it has a batch of them. It keeps only their places in the run, and
 * reads them again. */
#pragma once

#include "sched/job.h"

typedef struct {
    size_t indices[LANE_MAX_TASKS + 1]; /* the oldest first */
    int count;
    int due;       /* the oldest this many are to be claimed next */
    size_t bytes;  /* of the others' files */
    int slow_lead; /* by how many slow files have outnumbered quick ones lately */
    bool gave_job; /* the job in hand came from here */
} Backlog;

/* Whether the loaded job would hold up a batch. */
bool job_is_slow_on_lane(const Job *job);

/* Notes the loaded job, and drops it if it is to be claimed again later. */
void backlog_consider(Backlog *backlog, Worker *worker, Job *job, bool batch_is_slow);

/* Claims an item that is due, or else the run's next, or else any that was put off. */
bool backlog_claim(Backlog *backlog, Run *run, size_t *index);
