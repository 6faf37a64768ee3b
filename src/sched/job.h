/* One file, from its claim to its report: the steps that are the same on either back end. */
#pragma once

#include "files/input.h"
#include "sched/worker.h"

typedef struct {
    size_t index;
    FileReport report; /* filled in as things become known */
    Input input;
    bool is_open;
    struct stat input_status;
    size_t size;

    /* Set by job_load. */
    const Plan *plan; /* NULL until then */
    const uint8_t *loaded_at;
    Probe probe;
    Target target;
    bool decodes_on_gpu, codes_on_gpu;
    Footprint peak; /* on the CPU; before job_load, the file's bytes alone */
    Cost cost;

    Warnings warnings;
    /* Kept apart until the output is there: the back ends start encoding at different times. */
    Warnings output_warnings;
    FileEntry entry;
} Job;

/* Opens the input. False means that the job has been finished, as skipped or failed. */
bool job_start(Worker *worker, Job *job, size_t index);
/* Reads the file into `to`, which has to last until the job ends or is loaded again; then probes
 * and plans it. */
bool job_load(Worker *worker, Job *job, uint8_t *to, Error *err);
/* The same, into the worker's own buffer. */
bool job_load_into_buffer(Worker *worker, Job *job, Error *err);
/* Whether it was last loaded there, and the buffer has not been shed since. */
bool job_is_in_buffer(const Worker *worker, const Job *job);
/* Spares a descriptor, once the job will not be loaded again. */
void job_close_input(Job *job);

/* Each of these three ends the job. The first two report it. */
void job_finish(Worker *worker, Job *job, FileStatus status);
void job_fail(Worker *worker, Job *job, const Error *err);
void job_drop(Job *job);
