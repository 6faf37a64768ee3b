/* One archive, from its opening until its output has its name. */
#pragma once

#include "sched/archive/outlet.h"
#include "sched/archive/scan.h"
#include "sched/run.h"

typedef struct Archive {
    Run *run;
    size_t index; /* its place in the run */
    FileEntry entry;
    Input input;
    Warnings warnings;

    pthread_mutex_t scan_lock; /* for `scan` */
    Scan scan;

    /* For whoever is writing. */
    Outlet outlet;
    Buffer chunk;
    size_t pictures;
    bool has_lost_samples;

    atomic_size_t pictures_done; /* that were reported as good */
    atomic_bool has_failed;
    Error error;

    /* For the shelf, under its lock. */
    struct Archive *next;
    Stretch *first, *last; /* those that have been scanned and are not yet written, in order */
    size_t stretch_count;  /* with those that are being scanned or written */
    uint64_t unscanned;
    bool is_exhausted, is_being_written;
} Archive;

/* NULL if it is skipped or fails, which has then been reported. */
Archive *archive_open(Run *run, size_t index);

/* The first cause is the one that is kept. */
void archive_fail(Archive *archive, const Error *err);
/* False once it has failed, or the run no longer wants it. */
bool archive_goes_on(const Archive *archive);

/* Appends a complete stretch to the output, without the samples that were taken out. */
void archive_write(Archive *archive, const Stretch *stretch);

/* Gives the output its name, unless the archive was given up. Then reports and frees it. */
void archive_close(Archive *archive);
