/* A run's open archives. It deals their stretches out to workers, and has them written in order.
 *
 * Each worker opens an archive of its own while any is left, since a file takes one write at a
 * time, and then joins the one with the most to do. Whoever completes the stretch that is next in
 * an archive writes it, and any complete ones behind it, while the others carry on. */
#pragma once

#include "sched/archive/stretch.h"
#include "sched/worker.h"

typedef struct Shelf Shelf;

/* Sets a part of the run's budget aside for stretches. */
Shelf *shelf_create(Run *run, Error *err);
void shelf_destroy(Shelf *shelf); /* accepts NULL */

/* Gives the worker a stretch with pictures in it. A worker that has a batch gets CLAIM_FULL where
 * it would have to wait. */
Claim shelf_claim(Worker *worker, bool has_batch);
/* Takes back a stretch whose pictures have all ended. */
void shelf_complete(Worker *worker, Stretch *stretch);
