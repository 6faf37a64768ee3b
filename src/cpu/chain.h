/* A plan runs as one or more chains of nodes. Bands of rows stream along a chain, and each node
 * keeps only the rows that the next still needs.
 *
 * Between two chains the whole picture is held. A chain ends where the next pass needs the whole
 * picture, or where holding it takes less memory than a longer chain would. */
#pragma once

#include "cpu/pass.h"

enum { MAX_NODES = 256 };

typedef enum { NODE_SOURCE, NODE_PASS, NODE_SINK } NodeKind;

typedef struct {
    NodeKind kind;
    Pass pass;  /* a source or a sink has the shapes only */
    int shift;  /* a band has 2^shift rows, but for the last */
    Span bands; /* the bands that a later node reads */

    /* Room for the bands that wait for the next node. The last node has no slots. */
    int slot_count;
    size_t stride;
    uint8_t **slots; /* by band */

    /* Progress. Bands are claimed in order, and may finish in any. */
    int claimed, finished, released; /* each is the first band that has not been */
    bool *is_done;                   /* by band */
    uint8_t **free_slots;            /* a stack, so that a slot is reused while it is in cache */
    int free_count;
    double seconds;
} Node;

typedef struct {
    int count;
    Image in, out;        /* the whole picture, at an end without a source or a sink */
    size_t scratch_bytes; /* the most that a pass needs */
    Node nodes[MAX_NODES];
} Chain;

/* How much of a plan earlier chains have taken. Start with the rest zeroed. */
typedef struct {
    const Plan *plan;
    bool started, finished;
    int op, pass;
} PlanCursor;

/* Lays out the next chain, without giving it memory. Returns false after the last. */
bool chain_next(PlanCursor *cursor, Chain *chain);
/* Gives the nodes their share of `memory`, and returns its size. NULL only measures. */
size_t chain_place(Chain *chain, void *memory);

/* The size of a picture between chains. It is 0 for an end with a source or a sink. */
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
