/* Tells the user what became of each file, and keeps the counts. */
#pragma once

#include <stdatomic.h>

#include "cli/status.h"
#include "cli/totals.h"
#include "sched/sched.h"

typedef struct {
    RunMode mode;
    bool quiet, verbose;
    bool of_archives;
    bool writes_nothing; /* -f none */
    bool names_rejects;  /* no summary will count them */
    bool logs;           /* the log is open */
    bool lists_plans;    /* on standard output */
    size_t stale;        /* the outputs in `done` that the command no longer names */
    atomic_size_t done, expected;
    atomic_size_t counts[FILE_STATUS_COUNT]; /* but for FILE_OK, which is the rest of `done` */
    atomic_size_t archive_counts[FILE_STATUS_COUNT];
    Totals totals;
} Report;

Reporter report_reporter(Report *report);

/* Reports an output that the command no longer names, after the run. False ends it with `err`. */
bool report_stale_output(Report *report, const FileReport *file, Error *err);

/* "pruned", or "to prune" in a run that writes nothing. */
const char *report_pruned_word(const Report *report);

Status report_status(const Report *report);
