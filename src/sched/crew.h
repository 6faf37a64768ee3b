/* The threads of a run. Each does the work until there is none left, and then helps the others
 * with bands of their pictures. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "cpu/cpu.h"

typedef struct {
    void (*work)(void *context);
    void *context;
    int first_size, limit; /* counting the caller's thread */
} CrewParams;

typedef struct {
    CrewParams params;
    BandPool *bands;
    pthread_t *threads;
    atomic_int size, limit; /* they change under the lock */
    atomic_int working;
    pthread_mutex_t lock;
} Crew;

/* Works on this thread too, and returns when all have ended. */
bool crew_run(Crew *crew, const CrewParams *params, Error *err);
/* For the work to call: adds threads until there are `size`, or the system gives no more. */
void crew_grow(Crew *crew, int size);
