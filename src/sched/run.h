/* What the workers of a run share. */
#pragma once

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
    atomic_bool gpu_joined; /* some worker has had a lane */
    Budget budget;
    Forecast forecast;
    Crew crew;

    pthread_mutex_t lock; /* for the rest */
    RunStats *stats;
    bool aborted;
    Error *error;
} Run;

/* False when no file is left. */
bool run_claim(Run *run, size_t *index);
size_t run_unclaimed(const Run *run);

/* Whether a file that was claimed should still be done. */
static inline bool run_wants(const Run *run, size_t index)
{
    return index < atomic_load_explicit(&run->end, memory_order_relaxed);
}

/* Gives up the files from `index` on. */
void run_stop_at(Run *run, size_t index);
/* Gives up every unfinished file. The first cause is the one that is kept. */
void run_abort(Run *run, const Error *cause);
void run_notice(const Run *run, bool is_warning, const char *format, ...) PRINTF_LIKE(3);
