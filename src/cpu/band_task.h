/* A task is one band of one node of a chain. These functions find a task whose input is ready,
 * claim it, compute it and record that it is done. Threads that share a chain hold one lock around
 * all of them but band_task_compute. */
#pragma once

#include "cpu/chain.h"

typedef struct {
    Node *node;
    int number; /* of the band */
    Band band;  /* for a source or a sink, `out` has the rows to move */
    double seconds;
} BandTask;

/* Whether the node's next band has its input, and room for its output. */
bool node_is_ready(const Chain *chain, const Node *node);
/* A ready node, or NULL. The search starts just after `last`, which may be NULL, and goes
 * upstream, so that rows move on while they are in cache and few slots are ever in use. With no
 * task under way, some node is ready until the chain is complete. */
Node *find_ready_node(Chain *chain, const Node *last, bool passes_only);
BandTask band_task_claim(Chain *chain, Node *node);
/* Runs the task of a pass. */
void band_task_compute(BandTask *task, void *scratch, bool timed);
void band_task_finish(Chain *chain, const BandTask *task);
