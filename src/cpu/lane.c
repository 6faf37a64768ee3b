/* Runs a plan's segments, one after another, in a worker's own memory. */
#include <stdlib.h>

#include "core/buffer.h"
#include "core/clock.h"
#include "cpu/pool.h"

/* Segments take turns to write the two pictures. */
enum { FIRST_PICTURE, SECOND_PICTURE, NODES, SCRATCH, BUFFER_COUNT };

struct CpuLane {
    BandPool *pool;
    Buffer buffers[BUFFER_COUNT];
    Segment segment;
};

typedef struct {
    CpuLane *lane;
    RowStream source, sink;
    Timings *timings;
    Error *err;
} Run;

CpuLane *cpu_lane_create(BandPool *pool, Error *err)
{
    CpuLane *lane = allocate_zeroed(sizeof *lane, err);
    if (!lane)
        return NULL;
    lane->pool = pool;
    return lane;
}

void cpu_lane_trim(CpuLane *lane, size_t limit)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_trim(&lane->buffers[i], limit);
}

void cpu_lane_destroy(CpuLane *lane)
{
    if (!lane)
        return;
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_free(&lane->buffers[i]);
    free(lane);
}

/* The most that any of the plan's segments needs of each buffer. */
static void measure(const Plan *plan, Segment *segment, size_t sizes[BUFFER_COUNT])
{
    PlanCursor cursor = {.plan = plan};
    for (int turn = 0; segment_next(&cursor, segment); turn ^= 1) {
        size_t *picture = &sizes[FIRST_PICTURE + turn];
        *picture = max_size(*picture, image_bytes(&segment->out));
        sizes[NODES] = max_size(sizes[NODES], segment_place(segment, NULL));
        sizes[SCRATCH] = max_size(sizes[SCRATCH], segment->scratch_bytes);
    }
}

size_t cpu_plan_memory(const Plan *plan)
{
    Segment segment;
    size_t sizes[BUFFER_COUNT] = {0};
    measure(plan, &segment, sizes);
    size_t total = 0;
    for (int i = 0; i < BUFFER_COUNT; i++)
        total = size_add(total, sizes[i]);
    return total;
}

double cpu_plan_cost(const Plan *plan)
{
    double nanoseconds = 0;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        for (int index = 0; index < pass_count(op); index++) {
            Pass pass = pass_describe(op, index, cpu_best_isa());
            nanoseconds += pass_cost(&pass);
        }
    }
    return nanoseconds * 1e-9;
}

static bool perform(const Run *run, Task *task)
{
    if (task->node->kind == NODE_PASS) {
        flow_compute(task, run->lane->buffers[SCRATCH].data, run->timings != NULL);
        return true;
    }
    const RowStream *stream = task->node->kind == NODE_SOURCE ? &run->source : &run->sink;
    return stream->transfer(stream->context, &task->band.out, run->err);
}

static bool stream_shared(const Run *run, Share *share)
{
    bool ok = true;
    Task task;
    while (ok && share_claim(share, &task)) {
        ok = perform(run, &task);
        if (ok)
            share_finish(share, &task);
    }
    share_end(share);
    return ok;
}

/* Works alone, and without locks, until helpers turn up. */
static bool stream(const Run *run, Segment *segment)
{
    Node *node = NULL;
    while ((node = flow_find(segment, node, false))) {
        Share share;
        if (share_begin(&share, run->lane->pool, segment, run->timings != NULL))
            return stream_shared(run, &share);
        Task task = flow_claim(segment, node);
        if (!perform(run, &task))
            return false;
        flow_finish(segment, &task);
    }
    return true;
}

static void prepare_tables(Segment *segment)
{
    const Window in = window_over(&segment->in);
    for (Node *node = segment->nodes; node < segment->nodes + segment->count; node++) {
        if (!node->pass.prepare)
            continue;
        double start = clock_now();
        node->pass.prepare(&node->pass, &in);
        node->seconds += clock_now() - start;
    }
}

static void add_timings(const Segment *segment, Timings *timings)
{
    for (const Node *node = segment->nodes; node < segment->nodes + segment->count; node++)
        if (node->kind == NODE_PASS)
            timings->ops[node->pass.op->kind] += node->seconds;
}

bool cpu_run(CpuLane *lane, const Plan *plan, RowStream source, RowStream sink, Timings *timings,
             Error *err)
{
    const Run run = {.lane = lane, .source = source, .sink = sink, .timings = timings, .err = err};
    Segment *segment = &lane->segment;
    size_t sizes[BUFFER_COUNT] = {0};
    measure(plan, segment, sizes);
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (sizes[i] > 0 && !buffer_reset(&lane->buffers[i], sizes[i], err))
            return false;

    PlanCursor cursor = {.plan = plan};
    for (int turn = 0; segment_next(&cursor, segment); turn ^= 1) {
        segment->in.pixels = lane->buffers[SECOND_PICTURE - turn].data;
        segment->out.pixels = lane->buffers[FIRST_PICTURE + turn].data;
        segment_place(segment, lane->buffers[NODES].data);
        prepare_tables(segment);
        if (!stream(&run, segment))
            return false;
        if (timings)
            add_timings(segment, timings);
    }
    return true;
}
