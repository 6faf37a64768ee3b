/* The thread that runs a chain is its owner. With these functions it offers the chain to idle
 * threads, the helpers of a BandPool, and works on it beside them. */
#pragma once

#include <pthread.h>

#include "cpu/band_task.h"
#include "cpu/cpu.h"

/* A chain on offer. Between share_begin and share_end, the owner reaches the chain's progress
 * through these functions only. */
typedef struct Share {
    BandPool *pool;
    Chain *chain;
    bool timed;
    int helping;             /* bands that helpers are working on */
    int unannounced;         /* bands that the owner has finished since it last woke a helper */
    pthread_cond_t progress; /* a helper has finished one */
    struct Share *next;
} Share;

/* Offers the chain to the pool, which may be NULL. Without helpers it returns false, and takes no
 * lock. */
bool share_begin(Share *share, BandPool *pool, Chain *chain, bool timed);
/* Claims the owner's next task, and waits for one if it must. False: the chain is complete. */
bool share_claim(Share *share, BandTask *task);
void share_finish(Share *share, const BandTask *task);
/* Returns when no helper touches the chain any more. */
void share_end(Share *share);
