/* The progress bar, drawn by a thread of its own so that workers pay nothing for it. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/base.h"

typedef struct {
    const atomic_size_t *done, *total; /* the total may be a guess that changes */
    double start;
    bool running, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
} Progress;

/* Does nothing unless standard error is a terminal that can erase a line. */
void progress_start(Progress *progress, const atomic_size_t *done, const atomic_size_t *total);
/* Erases the bar at once. Accepts a Progress that is all zeros. */
void progress_stop(Progress *progress);
