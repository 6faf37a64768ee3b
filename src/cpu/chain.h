/* A plan runs as chains: chains of nodes through which bands stream, each node keeping only the
 * rows that the next still needs. Between two chains the whole picture is held. A chain ends
 * where a pass needs that, or where it would take less memory than a longer chain. */
#pragma once

#include "cpu/pass.h"

enum { MAX_NODES = 256 };

typedef enum { NODE_SOURCE, NODE_PASS, NODE_SINK } NodeKind;

typedef struct {
    NodeKind kind;
    Pass pass;  /* a source or a sink has the shapes only */
    int shift;  /* a band has 2^shift rows, but for the last */
    Span bands; /* those that something needs */

    /* Room for the bands that wait for the next node. The last node has no slots. */
    int slot_count;
    size_t stride;
    uint8_t **slots; /* by band */

    /* Progress. Bands are claimed in order, and may finish in any. */
    int claimed, finished, released; /* all bands before these have been */
    bool *is_done;                   /* by band */
    uint8_t **free_slots;            /* a stack, so that the warmest is used next */
    int free_count;
    double seconds;
} Node;

typedef struct {
    int count;
    Image in, out;        /* the whole pictures at its ends, in the lack of a source or a sink */
    size_t scratch_bytes; /* the most that a pass needs */
    Node nodes[MAX_NODES];
} Chain;

/* How much of a plan earlier chains have taken. Start with the rest zeroed. */
typedef struct {
    const Plan *plan;
    bool started, finished;
    int op, pass;
} PlanCursor;

/* Lays out the next chain, but for its memory. False: there is none. */
bool chain_next(PlanCursor *cursor, Chain *chain);
/* Gives the nodes their share of `memory`, and returns its size. NULL only measures. */
size_t chain_place(Chain *chain, void *memory);

/* A picture between chains. An end with a source or a sink has none, and this is 0. */
static inline size_t image_bytes(const Image *image)
{
    return size_mul(image->stride, (size_t)image->shape.height);
}

static inline Span node_rows(const Node *node, int band)
{
    return (Span){band << node->shift, min_int((band + 1) << node->shift, node->pass.out.height)};
}

/* The bands of the node before that this band reads. */
static inline Span node_needs(const Node *node, int band)
{
    Span rows = pass_reach(&node->pass, node_rows(node, band));
    int shift = node[-1].shift;
    return (Span){rows.first >> shift, ceil_div(rows.end, 1 << shift)};
}
