#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/describe.h"
#include "trials.h"

enum { MAX_HELPERS = 8, LONG_CHAIN = 300, MAX_PIXELS = 400000, MAX_NANOSECONDS = 5000000 };

/* A source or a sink. */
typedef struct {
    Image picture;
    int next_row;
    int failing_row; /* the one that it breaks at, if the picture has it */
    pthread_t owner;
    bool yields; /* gives helpers a turn, however few the cores */
} Port;

static bool advance(Port *port, const Image *rows, Image *part, Error *err)
{
    *part = image_band(&port->picture, port->next_row, rows->shape.height);
    port->next_row += rows->shape.height;
    if (!pthread_equal(pthread_self(), port->owner))
        return error_set(err, ERR_FATAL, "rows were moved on another thread");
    if (!shape_equal(part->shape, rows->shape) || port->next_row > port->picture.shape.height)
        return error_set(err, ERR_FATAL, "rows were moved that the picture lacks");
    if (port->next_row > port->failing_row)
        return error_set(err, ERR_INPUT, "broken on purpose");
    if (port->yields)
        sched_yield();
    return true;
}

static void copy_rows(const Image *from, const Image *to)
{
    for (int y = 0; y < from->shape.height; y++)
        memcpy(image_row(to, y), image_row(from, y), (size_t)shape_row_bytes(from->shape));
}

static bool give_rows(void *context, const Image *rows, Error *err)
{
    Image part;
    if (!advance(context, rows, &part, err))
        return false;
    copy_rows(&part, rows);
    return true;
}

static bool take_rows(void *context, const Image *rows, Error *err)
{
    Image part;
    if (!advance(context, rows, &part, err))
        return false;
    copy_rows(rows, &part);
    return true;
}

/* Most are large enough for many bands: of one row, of a few, or of thousands. */
static Shape draw_large_shape(Rng *rng)
{
    static const Shape limits[] = {{40000, 9, 0}, {9000, 40, 0}, {2500, 150, 0},
                                   {600, 600, 0}, {8, 40000, 0}, {30, 30, 0}};
    Shape shape = DRAW_FROM(rng, limits);
    shape.width = draw_int(rng, shape.width / 2, shape.width);
    shape.height = draw_int(rng, shape.height / 2, shape.height);
    shape.channels = draw_int(rng, 1, 4);
    return shape;
}

/* Keeps the trials short, under the sanitizers above all. */
static bool is_affordable(const Op *op)
{
    double nanoseconds = 0;
    for (int index = 0; index < pass_count(op); index++) {
        Pass pass = pass_describe(op, index, CPU_PLAIN);
        nanoseconds += pass_cost(&pass);
    }
    return shape_pixels(op->out) <= MAX_PIXELS && nanoseconds <= MAX_NANOSECONDS;
}

static Op draw_link(Rng *rng, Shape in, bool is_light)
{
    static const OpKind light[] = {OP_TABLE, OP_MATRIX, OP_BOX, OP_COMPOSITE};
    for (;;) {
        OpKind kind =
            is_light ? DRAW_FROM(rng, light) : (OpKind)draw_int(rng, 0, OP_KIND_COUNT - 1);
        if (op_kind_has(kind, TRAIT_SOURCE) || !op_accepts(kind, in.channels))
            continue;
        const Rng constants = {draw_bits(rng)};
        Op op = draw_op(kind, in, constants, rng);
        if (is_affordable(&op))
            return op;
    }
}

static Plan draw_plan(Rng *rng)
{
    const bool is_long = draw_one_in(rng, 12);
    const bool is_traced = draw_one_in(rng, 12);
    const int count = is_long ? LONG_CHAIN : draw_int(rng, is_traced, 5);
    Op *ops = take((size_t)count * sizeof *ops);
    Shape shape = is_long || is_traced ? draw_shape(rng, 3) : draw_large_shape(rng);
    Plan plan = {.decoded = is_traced ? (Shape){0} : shape, .ops = ops, .op_count = count};
    for (int i = 0; i < count; i++) {
        ops[i] = is_traced && i == 0 ? draw_op(OP_SPHERES, shape, *rng, rng)
                                     : draw_link(rng, shape, is_long);
        shape = ops[i].out;
    }
    plan.result = shape;
    return plan;
}

static bool run_ports(CpuLane *lane, const Plan *plan, Port *source, Port *sink, Error *err)
{
    Timings timings = {0};
    source->next_row = sink->next_row = 0;
    return cpu_run(lane, plan, (RowStream){give_rows, source}, (RowStream){take_rows, sink},
                   &timings, err);
}

/* A run whose source or sink breaks must report that, and leave the lane fit for the next. */
static bool check_broken_run(Rng *rng, CpuLane *lane, const Plan *plan, Port source, Port sink,
                             Error *err)
{
    Port *broken = plan->decoded.height > 0 && draw_one_in(rng, 2) ? &source : &sink;
    broken->failing_row = draw_int(rng, 0, broken->picture.shape.height - 1);
    if (run_ports(lane, plan, &source, &sink, err))
        return error_set(err, ERR_FATAL, "a broken run succeeded");
    return err->kind == ERR_INPUT;
}

static bool check_chain(Rng *rng, CpuLane *lane, bool yields, Error *err)
{
    const Plan plan = draw_plan(rng);
    Port source = {.failing_row = MAX_SIDE, .owner = pthread_self(), .yields = yields};
    Port sink = source;
    if (plan.decoded.height > 0)
        source.picture = draw_picture(rng, plan.decoded);
    sink.picture = take_image(plan.result);

    Image want = source.picture;
    for (int i = 0; i < plan.op_count; i++) {
        Image in = want;
        if (!reference_result(&plan.ops[i], &in, &want, err))
            return false;
    }
    if (draw_one_in(rng, 3) && !check_broken_run(rng, lane, &plan, source, sink, err))
        return false;
    if (!run_ports(lane, &plan, &source, &sink, err))
        return false;
    if (source.next_row != plan.decoded.height || sink.next_row != plan.result.height)
        return error_set(err, ERR_FATAL, "not all rows were moved");
    if (same_pixels(&want, &sink.picture, err))
        return true;
    for (int i = plan.op_count - 1; i >= 0; i--)
        name_op(&plan.ops[i], err);
    return false;
}

static void *help(void *pool)
{
    band_pool_help(pool);
    return NULL;
}

Verdict try_chain(int helpers, uint64_t seed, Error *err)
{
    BandPool *pool = band_pool_create(err);
    CpuLane *lane = cpu_lane_create(pool, err);
    pthread_t threads[MAX_HELPERS];
    if (!pool || !lane || helpers > MAX_HELPERS)
        abort();
    for (int i = 0; i < helpers; i++)
        if (pthread_create(&threads[i], NULL, help, pool) != 0)
            abort();

    Rng rng = {seed};
    bool passed = check_chain(&rng, lane, helpers > 0, err);

    band_pool_close(pool);
    for (int i = 0; i < helpers; i++)
        pthread_join(threads[i], NULL);
    cpu_lane_destroy(lane);
    band_pool_destroy(pool);
    return passed ? TRIAL_PASSED : TRIAL_FAILED;
}
