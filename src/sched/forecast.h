/* Decides whether the work that is left pays for starting the GPU, from the files seen so far. */
#pragma once

#include <pthread.h>

#include "sched/cost.h"

typedef struct {
    int workers;
    size_t claimed, samples;
    double recent_files, recent_movable, recent_overhead; /* sums that forget older files */
    double estimated, measured; /* the movable work that the CPU has finished */
    pthread_mutex_t lock;
} Forecast;

#define FORECAST_OF(worker_count)                                                                  \
    {                                                                                              \
        .workers = (worker_count), .lock = PTHREAD_MUTEX_INITIALIZER                               \
    }

/* Whether a run that the GPU would shorten by this much should start it. */
bool forecast_pays(double seconds_saved);
/* Takes note of a file that is about to be done, when `claimed` files have been claimed in all and
 * `left` have not. True means that the GPU should start. */
bool forecast_add(Forecast *forecast, const Cost *cost, size_t claimed, size_t left);
/* Corrects the estimates by the time that a file's movable work really took. */
void forecast_correct(Forecast *forecast, double estimated, double measured);
