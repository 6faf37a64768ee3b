/* Decides which band of a segment can run next, and runs it. Threads that share a segment hold
 * one lock round all of this but flow_compute. */
#pragma once

#include "cpu/segment.h"

typedef struct {
    Node *node;
    int number; /* of the band */
    Band band;  /* for a source or a sink, `out` has the rows to move */
    double seconds;
} Task;

/* Whether the node's next band has its input, and room for its output. */
bool flow_is_ready(const Segment *segment, const Node *node);
/* A ready node, or NULL. The search starts just after `last`, which may be NULL, and goes
 * upstream, so that rows move on while they are warm and few slots are ever in use. With no task
 * under way, some node is ready until the segment is complete. */
Node *flow_find(Segment *segment, const Node *last, bool passes_only);
Task flow_claim(Segment *segment, Node *node);
/* Runs the task of a pass. */
void flow_compute(Task *task, void *scratch, bool timed);
void flow_finish(Segment *segment, const Task *task);
