#include "cpu/band_task.h"

#include <limits.h>

#include "core/clock.h"

static bool is_first(const Chain *chain, const Node *node)
{
    return node == chain->nodes;
}

static bool is_last(const Chain *chain, const Node *node)
{
    return node == &chain->nodes[chain->count - 1];
}

bool node_is_ready(const Chain *chain, const Node *node)
{
    if (node->claimed == node->bands.end || (!is_last(chain, node) && node->free_count == 0))
        return false;
    return is_first(chain, node) || node_needs(node, node->claimed).end <= node[-1].finished;
}

Node *find_ready_node(Chain *chain, const Node *last, bool passes_only)
{
    int index = last ? (int)(last - chain->nodes) + 1 : chain->count;
    index = min_int(index, chain->count - 1);
    for (int tried = 0; tried < chain->count; tried++) {
        Node *node = &chain->nodes[index];
        if ((node->kind == NODE_PASS || !passes_only) && node_is_ready(chain, node))
            return node;
        index = (index ? index : chain->count) - 1;
    }
    return NULL;
}

static Window node_window(const Node *node)
{
    return (Window){.bands = node->slots, .shift = node->shift, .stride = node->stride};
}

static Image slot_image(const Node *node, int band)
{
    Image image = {.pixels = node->slots[band], .stride = node->stride, .shape = node->pass.out};
    image.shape.height = span_length(node_rows(node, band));
    return image;
}

BandTask band_task_claim(Chain *chain, Node *node)
{
    const int number = node->claimed++;
    Band band = {.in = is_first(chain, node) ? window_over(&chain->in) : node_window(node - 1),
                 .rows = node_rows(node, number)};
    if (node->kind == NODE_SINK) {
        band.out = slot_image(node - 1, number);
    } else if (is_last(chain, node)) {
        band.out = image_band(&chain->out, band.rows.first, span_length(band.rows));
    } else {
        node->slots[number] = node->free_slots[--node->free_count];
        band.out = slot_image(node, number);
    }
    return (BandTask){.node = node, .number = number, .band = band};
}

void band_task_compute(BandTask *task, void *scratch, bool timed)
{
    const Pass *pass = &task->node->pass;
    const double start = timed ? clock_now() : 0;
    task->band.scratch = scratch;
    pass->run(pass, &task->band);
    task->seconds = timed ? clock_now() - start : 0;
}

/* Frees the node's slots that the next node has no more use for. */
static void release_slots(Node *node)
{
    const Node *reader = node + 1;
    bool reads_on = reader->finished < reader->bands.end;
    int first_needed = reads_on ? node_needs(reader, reader->finished).first : INT_MAX;
    while (node->released < min_int(first_needed, node->finished))
        node->free_slots[node->free_count++] = node->slots[node->released++];
}

void band_task_finish(Chain *chain, const BandTask *task)
{
    Node *node = task->node;
    node->seconds += task->seconds;
    node->is_done[task->number] = true;
    while (node->finished < node->claimed && node->is_done[node->finished])
        node->finished++;
    if (!is_first(chain, node))
        release_slots(node - 1);
    if (!is_last(chain, node))
        release_slots(node);
}
