#include "cpu/chain.h"

#include <string.h>

#include "core/buffer.h"
#include "cpu/describe.h"

enum {
    BAND_BYTES = 64 << 10, /* several bands fit the second cache level */
    /* Spare slots let helpers run ahead. Without helpers their memory is never touched.
     */
    SPARE_BYTES_PER_NODE = 2 << 20,
    SPARE_BYTES_PER_CHAIN = 8 << 20,
    SMALL_CHAIN_BYTES = 16 << 20, /* a chain that holds less is never split to save memory */
};

static size_t stride_for(Shape shape)
{
    const size_t narrow = 256;    /* padding would cost more than it gives */
    const size_t aliasing = 1024; /* rows this far apart compete for a few cache sets */
    size_t bytes = (size_t)shape_row_bytes(shape);
    if (bytes < narrow)
        return bytes;
    bytes = round_up(bytes, BUFFER_ALIGNMENT);
    return bytes % aliasing ? bytes : bytes + BUFFER_ALIGNMENT;
}

static Image whole_picture(Shape shape)
{
    return (Image){.stride = stride_for(shape), .shape = shape};
}

/* Neither what a band writes nor its share of what the pass reads should pass BAND_BYTES. */
static int band_shift(const Pass *pass)
{
    size_t read = (size_t)shape_row_bytes(pass->in) * (size_t)pass->in.height;
    size_t row = max_size((size_t)shape_row_bytes(pass->out), read / (size_t)pass->out.height);
    int shift = 0;
    while (1 << shift < pass->out.height &&
           (1 << shift < pass->min_rows || row << (shift + 1) <= BAND_BYTES))
        shift++;
    return shift;
}

static int band_count(const Node *node)
{
    return ceil_div(node->pass.out.height, 1 << node->shift);
}

static size_t slot_bytes(const Node *node)
{
    return round_up(node->stride * (size_t)node_rows(node, 0).end, BUFFER_ALIGNMENT);
}

/* Gives the node before this one the fewest slots that let every band of this one run. */
static void feed(Node *node)
{
    Node *feeder = node - 1;
    feeder->slot_count = 1;
    for (int band = 0; band < band_count(node); band++)
        feeder->slot_count = max_int(feeder->slot_count, span_length(node_needs(node, band)));
}

static void append(Chain *chain, NodeKind kind, Pass pass)
{
    Node *node = &chain->nodes[chain->count++];
    *node = (Node){.kind = kind, .pass = pass, .stride = stride_for(pass.out)};
    node->shift = kind == NODE_SINK ? node[-1].shift : band_shift(&pass);
    node->bands = (Span){0, band_count(node)};
    if (chain->count > 1)
        feed(node);
    chain->scratch_bytes = max_size(chain->scratch_bytes, pass.scratch_bytes);
}

static void append_end(Chain *chain, NodeKind kind, Shape shape)
{
    append(chain, kind, (Pass){.in = shape, .out = shape});
}

/* `held` is the memory that the chain's nodes take so far. */
static bool should_end_before(const Chain *chain, const Pass *pass, size_t held)
{
    if (chain->count == 0)
        return false;
    Image picture = whole_picture(pass->in);
    return pass->needs_whole || chain->count == MAX_NODES - 1 ||
           held > max_size(SMALL_CHAIN_BYTES, image_bytes(&picture));
}

/* Appends passes until the chain should end. Returns whether the plan ended too. */
static bool append_passes(PlanCursor *cursor, Chain *chain)
{
    size_t held = 0;
    while (cursor->op < cursor->plan->op_count) {
        const Op *op = &cursor->plan->ops[cursor->op];
        Pass pass = pass_describe(op, cursor->pass, cpu_best_isa());
        if (should_end_before(chain, &pass, held))
            return false;
        append(chain, NODE_PASS, pass);
        if (chain->count > 1) {
            const Node *feeder = &chain->nodes[chain->count - 2];
            held += (size_t)feeder->slot_count * slot_bytes(feeder) + pass.table_bytes;
        }
        if (++cursor->pass == pass_count(op)) {
            cursor->op++;
            cursor->pass = 0;
        }
    }
    return true;
}

/* Leaves out the bands that a crop further on would throw away. A source gives all its rows. */
static void drop_unneeded_bands(Chain *chain)
{
    for (Node *node = &chain->nodes[chain->count - 1]; node > chain->nodes; node--) {
        if (node[-1].kind == NODE_SOURCE)
            continue;
        if (span_length(node->bands) == 0)
            node[-1].bands = (Span){0, 0};
        else
            node[-1].bands = (Span){node_needs(node, node->bands.first).first,
                                    node_needs(node, node->bands.end - 1).end};
    }
}

static void add_spare_slots(Chain *chain)
{
    size_t spare = min_size(SPARE_BYTES_PER_NODE, SPARE_BYTES_PER_CHAIN / (size_t)chain->count);
    for (int i = 0; i < chain->count - 1; i++) {
        Node *node = &chain->nodes[i];
        int wanted = node->slot_count + (int)(spare / slot_bytes(node));
        node->slot_count = min_int(wanted, band_count(node));
    }
}

bool chain_next(PlanCursor *cursor, Chain *chain)
{
    if (cursor->finished)
        return false;
    const Plan *plan = cursor->plan;
    chain->count = 0;
    chain->scratch_bytes = 0;
    chain->in = chain->out = (Image){0};
    if (!cursor->started && plan->decoded.height > 0)
        append_end(chain, NODE_SOURCE, plan->decoded);
    cursor->finished = append_passes(cursor, chain);
    if (cursor->started)
        chain->in = whole_picture(chain->nodes[0].pass.in);
    if (cursor->finished)
        append_end(chain, NODE_SINK, plan->result);
    else
        chain->out = whole_picture(chain->nodes[chain->count - 1].pass.out);
    cursor->started = true;
    drop_unneeded_bands(chain);
    add_spare_slots(chain);
    return true;
}

typedef struct {
    uint8_t *memory;
    size_t used;
} Arena;

static void *take(Arena *arena, size_t size)
{
    uint8_t *start = arena->memory ? arena->memory + arena->used : NULL;
    arena->used = size_add(arena->used, round_up(size, BUFFER_ALIGNMENT));
    return start;
}

static void place_node(Node *node, Arena *arena)
{
    const size_t bands = (size_t)band_count(node);
    const size_t slots = (size_t)node->slot_count;
    node->pass.table = take(arena, node->pass.table_bytes);
    node->is_done = take(arena, bands * sizeof *node->is_done);
    node->slots = take(arena, bands * sizeof *node->slots);
    node->free_slots = take(arena, slots * sizeof *node->free_slots);
    uint8_t *pixels = take(arena, slots * slot_bytes(node));
    if (!arena->memory)
        return;
    memset(node->is_done, 0, bands * sizeof *node->is_done);
    for (size_t slot = 0; slot < slots; slot++)
        node->free_slots[slots - 1 - slot] = pixels + slot * slot_bytes(node);
    node->free_count = node->slot_count;
    node->claimed = node->finished = node->released = node->bands.first;
}

size_t chain_place(Chain *chain, void *memory)
{
    Arena arena = {.memory = memory};
    for (int i = 0; i < chain->count; i++)
        place_node(&chain->nodes[i], &arena);
    return arena.used;
}
