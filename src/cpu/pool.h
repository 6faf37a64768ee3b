/* The owner's side of sharing a segment with a pool's helpers. */
#pragma once

#include <pthread.h>

#include "cpu/flow.h"

/* A segment on offer. Between share_begin and share_end, the owner reaches the segment's progress
 * through these functions only. */
typedef struct Share {
    BandPool *pool;
    Segment *segment;
    bool timed;
    int helping;             /* bands that helpers are working on */
    int unannounced;         /* bands that the owner has finished since it last woke a helper */
    pthread_cond_t progress; /* a helper has finished one */
    struct Share *next;
} Share;

/* Offers the segment if the pool, which may be NULL, has helpers; it takes no lock to say no. */
bool share_begin(Share *share, BandPool *pool, Segment *segment, bool timed);
/* Claims the owner's next task, and waits for one if it must. False: the segment is complete. */
bool share_claim(Share *share, Task *task);
void share_finish(Share *share, const Task *task);
/* Returns when no helper touches the segment any more. */
void share_end(Share *share);
