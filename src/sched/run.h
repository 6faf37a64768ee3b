/* What the workers of a run share. */
#pragma once

#include "planner/cache.h"
#include "sched/budget.h"
#include "sched/crew.h"
#include "sched/forecast.h"
#include "sched/params.h"

enum { CACHE_LINE = 64 };

typedef struct {
    /* The next file to claim. Every worker writes it, so it has a cache line to itself. */
    _Alignas(CACHE_LINE) atomic_size_t next;
    /* Files from this one on are not wanted. It falls when the run is cut short. */
    _Alignas(CACHE_LINE) atomic_size_t end;

    const RunParams *params;
    size_t file_count;
    int jobs;
    bool may_use_gpu;
    GpuParams gpu;
    atomic_bool gpu_joined;  /* some worker has had a lane */
    atomic_bool has_backlog; /* some worker has put off a slow file */
    Budget budget;
    Forecast forecast;
    Crew crew;
    Cache *thumbnail_plans; /* NULL unless --measure needs them */

    /* Under --tar the files are archives, and the items their pictures. */
    struct Shelf *shelf;
    atomic_size_t members_claimed, members_left; /* the second is a guess, and never 0 */

    pthread_mutex_t lock; /* for the rest */
    RunStats *stats;
    bool aborted;
    Error *error;
} Run;

/* What a worker gets when it asks for an item. */
typedef enum { CLAIM_DONE, CLAIM_FULL, CLAIM_NONE_LEFT } Claim;

/* False when no file is left. */
bool run_claim(Run *run, size_t *index);
size_t run_unclaimed(const Run *run);

/* These count files, or the pictures of archives. */
size_t run_items_claimed(const Run *run);
size_t run_items_left(const Run *run);
/* How many of `workers` would find an item. */
int run_workers_needed(const Run *run, int workers);

/* Whether a file that was claimed should still be done. */
static inline bool run_wants(const Run *run, size_t index)
{
    return index < atomic_load_explicit(&run->end, memory_order_relaxed);
}

/* Gives up the files from `index` on. */
void run_stop_at(Run *run, size_t index);
/* Gives up every unfinished file. The first cause is the one that is kept. */
void run_abort(Run *run, const Error *cause);
/* Aborts the run if a file's error is of the kind that loses it. */
void run_note_error(Run *run, const Error *err);
/* Tells the front end of the file at `index`. Under --fail-fast a failure stops the run there. */
void run_report(Run *run, size_t index, const FileReport *report);
void run_notice(const Run *run, bool is_warning, const char *format, ...) PRINTF_LIKE(3);
