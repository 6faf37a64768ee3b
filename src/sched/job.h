/* A job is one item with its outputs, from its claim until the last of them has been reported. */
#pragma once

#include "sched/cost.h"
#include "sched/item.h"
#include "sched/worker.h"

typedef struct {
    const Variant *variant;
    bool is_pending; /* it has not been reported or dropped */
    Findings findings;
    /* Set when the job is loaded, and again after each finding. */
    const Plan *plan; /* NULL until then */
    Target target;
    Route route;
    const Plan *thumbnail_plan; /* NULL unless its hash is asked for */
    Measures measures;

    Warnings warnings; /* beside the job's */
    FileEntry entry;   /* its name; empty if that is too long */
} Output;

/* Whether its plan ends before a stage that has to see the picture first. */
static inline bool output_awaits_analysis(const Output *output)
{
    return pipeline_awaits_analysis(output->variant->pipeline, &output->findings);
}

/* Whether it is to hold all the pages of a source that has several. It has been planned. */
static inline bool output_keeps_pages(const Output *output)
{
    return output->target.format->holds_pages && output->target.source->page.count > 1;
}

typedef struct {
    Item item;
    Output *outputs; /* one for each variant */
    int output_count, pending_count;

    /* Set when the job is loaded. */
    Probe probe;
    Footprint peak; /* on the CPU; before the first loading, the item's bytes alone */
    bool is_tight;  /* the outputs fit the budget only one at a time, sharing nothing */
    Cost cost;

    /* Where it is to lie. A job that finds no room is loaded again later, and remembers these. */
    bool file_in_lane;                /* and not in the worker's buffer */
    bool avoids_lane;                 /* it is too large for one */
    size_t lane_pixels, lane_results; /* bytes that it needs there beside its file */
    bool is_in_forecast;

    Warnings warnings;
} Job;

/* What became of an output. */
typedef struct {
    FileStatus status;
    const char *error; /* why it failed, or how it differs */
    bool was_made;     /* by its route, whether or not it was kept */
    OutputSize size;   /* the plan gives the sides, if there is one */
} Verdict;

void output_forget_plans(Output *output);

/* These two report the output, and end it. An error of the kind ERR_REJECTED rejects it. */
void output_finish(Worker *worker, Job *job, Output *output, Verdict verdict);
void output_fail(Worker *worker, Job *job, Output *output, const Error *err);

/* Fails every output that is pending. */
void job_fail(Worker *worker, Job *job, const Error *err);

/* Ends every output that is pending, without a word. */
void job_drop(Worker *worker, Job *job);

/* Drops the job if the run no longer wants it. Says whether any output is left to do. */
bool job_goes_on(Worker *worker, Job *job);
