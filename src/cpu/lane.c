/* Runs a plan's chains, one after another, in a worker's own memory. */
#include <stdlib.h>

#include "core/buffer.h"
#include "core/clock.h"
#include "cpu/cpu.h"
#include "cpu/describe.h"
#include "cpu/pool.h"

/* Chains take turns to write the two pictures. */
enum { FIRST_PICTURE, SECOND_PICTURE, NODES, SCRATCH, BUFFER_COUNT };

struct CpuLane {
    BandPool *pool;
    Buffer buffers[BUFFER_COUNT];
    Chain chain;
};

/* The arguments of one cpu_run. */
typedef struct {
    CpuLane *lane;
    RowStream source, sink;
    Timings *timings;
    Error *err;
} Execution;

CpuLane *cpu_lane_create(BandPool *pool, Error *err)
{
    CpuLane *lane = allocate_zeroed(sizeof *lane, err);
    if (!lane)
        return NULL;
    lane->pool = pool;
    return lane;
}

void cpu_lane_trim(CpuLane *lane)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_free(&lane->buffers[i]);
}

void cpu_lane_destroy(CpuLane *lane)
{
    if (!lane)
        return;
    cpu_lane_trim(lane);
    free(lane);
}

/* The most that any of the plan's chains needs of each buffer. */
static void measure(const Plan *plan, Chain *chain, size_t sizes[BUFFER_COUNT])
{
    PlanCursor cursor = {.plan = plan};
    for (int turn = 0; chain_next(&cursor, chain); turn ^= 1) {
        size_t *picture = &sizes[FIRST_PICTURE + turn];
        *picture = max_size(*picture, image_bytes(&chain->out));
        sizes[NODES] = max_size(sizes[NODES], chain_place(chain, NULL));
        sizes[SCRATCH] = max_size(sizes[SCRATCH], chain->scratch_bytes);
    }
}

size_t cpu_plan_memory(const Plan *plan)
{
    Chain chain;
    size_t sizes[BUFFER_COUNT] = {0};
    measure(plan, &chain, sizes);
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

static bool perform(const Execution *execution, BandTask *task)
{
    if (task->node->kind == NODE_PASS) {
        band_task_compute(task, execution->lane->buffers[SCRATCH].data, execution->timings != NULL);
        return true;
    }
    const RowStream *stream =
        task->node->kind == NODE_SOURCE ? &execution->source : &execution->sink;
    return stream->transfer(stream->context, &task->band.out, execution->err);
}

static bool stream_shared(const Execution *execution, Share *share)
{
    bool ok = true;
    BandTask task;
    while (ok && share_claim(share, &task)) {
        ok = perform(execution, &task);
        if (ok)
            share_finish(share, &task);
    }
    share_end(share);
    return ok;
}

/* Works alone, and without locks, until helpers turn up. */
static bool stream(const Execution *execution, Chain *chain)
{
    Node *node = NULL;
    while ((node = find_ready_node(chain, node, false))) {
        Share share;
        if (share_begin(&share, execution->lane->pool, chain, execution->timings != NULL))
            return stream_shared(execution, &share);
        BandTask task = band_task_claim(chain, node);
        if (!perform(execution, &task))
            return false;
        band_task_finish(chain, &task);
    }
    return true;
}

static void prepare_tables(Chain *chain)
{
    const Window in = window_over(&chain->in);
    for (Node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        if (!node->pass.prepare)
            continue;
        double start = clock_now();
        node->pass.prepare(&node->pass, &in);
        node->seconds += clock_now() - start;
    }
}

static void add_timings(const Chain *chain, Timings *timings)
{
    for (const Node *node = chain->nodes; node < chain->nodes + chain->count; node++)
        if (node->kind == NODE_PASS)
            timings->ops[node->pass.op->kind] += node->seconds;
}

bool cpu_run(CpuLane *lane, const Plan *plan, RowStream source, RowStream sink, Timings *timings,
             Error *err)
{
    const Execution execution = {
        .lane = lane, .source = source, .sink = sink, .timings = timings, .err = err};
    Chain *chain = &lane->chain;
    size_t sizes[BUFFER_COUNT] = {0};
    measure(plan, chain, sizes);
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (sizes[i] > 0 && !buffer_reset(&lane->buffers[i], sizes[i], err))
            return false;

    PlanCursor cursor = {.plan = plan};
    for (int turn = 0; chain_next(&cursor, chain); turn ^= 1) {
        chain->in.pixels = lane->buffers[SECOND_PICTURE - turn].data;
        chain->out.pixels = lane->buffers[FIRST_PICTURE + turn].data;
        chain_place(chain, lane->buffers[NODES].data);
        prepare_tables(chain);
        if (!stream(&execution, chain))
            return false;
        if (timings)
            add_timings(chain, timings);
    }
    return true;
}
