/* Turns the planner's steps into a plan: hands the decoder what it can do for less, makes the
 * resampling tables, and packs the ops. */
#include "planner/plan.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "cpu/cpu.h"
#include "planner/planner.h"
#include "planner/simplify.h"
#include "planner/to_srgb.h"
#include "planner/transform.h"

/* How much a picture must shrink to be decoded smaller. Each leaves the filter 1.75 times or more,
 * which keeps detailed photographs above 43 dB of the exact result; the coarsest needs more. */
static const struct {
    double min_scale;
    int reduction;
} reductions[] = {{15, 8}, {7, 4}, {3.5, 2}};

typedef struct {
    Plan plan;
    const void **held;
    size_t held_count;
    Op ops[]; /* followed by what `held` points to */
} PlanStore;

/* The first step that is not a function of one pixel. Those before it work on any part of the
 * picture, at any size. */
static Step *leading_step(const Planner *planner)
{
    for (int i = 0; i < planner->step_count; i++)
        if (!op_has(&planner->steps[i].op, TRAIT_POINTWISE))
            return &planner->steps[i];
    return NULL;
}

static void set_size(Shape *shape, Rect rect)
{
    shape->width = rect.width;
    shape->height = rect.height;
}

/* Decodes only `part` of what was to be decoded. */
static void narrow(Plan *plan, Planner *planner, Step *leader, Rect part)
{
    part.x += plan->decode.region.x;
    part.y += plan->decode.region.y;
    plan->decode.region = part;
    set_size(&plan->decoded, part);
    for (Step *step = planner->steps; step < leader; step++) {
        set_size(&step->op.in, part);
        set_size(&step->op.out, part);
    }
    set_size(&leader->op.in, part);
}

static void decode_crops(Plan *plan, Planner *planner)
{
    for (Step *crop = leading_step(planner); crop && op_is_crop(&crop->op);
         crop = leading_step(planner)) {
        const Op *op = &crop->op;
        Rect part = {-op->canvas.x, -op->canvas.y, op->out.width, op->out.height};
        narrow(plan, planner, crop, part);
        planner->step_count--;
        memmove(crop, crop + 1,
                (size_t)(planner->steps + planner->step_count - crop) * sizeof *crop);
    }
}

static int choose_reduction(const Step *first, const Step *resample)
{
    /* These two take each input whole or not at all, so coarser inputs would show. */
    if (resample->x.filter == FILTER_NEAREST || resample->x.filter == FILTER_BOX)
        return 1;
    double scale = fmin(axis_scale(&resample->x), axis_scale(&resample->y));
    int most =
        first->op.kind == OP_COLOUR ? conversion_max_reduction(&first->op.colour, scale) : INT_MAX;
    for (size_t i = 0; i < COUNT(reductions); i++)
        if (scale >= reductions[i].min_scale && reductions[i].reduction <= most)
            return reductions[i].reduction;
    return 1;
}

/* The last reduced sample may stand for fewer pixels than the others, so the picture ends within
 * it. On a mirrored axis that sample comes first. */
static void reduce_axis(AxisSpec *spec, int reduction)
{
    int inputs = ceil_div(spec->inputs, reduction);
    float overhang = spec->mirrored ? (float)(inputs * reduction - spec->inputs) : 0;
    spec->from = (spec->from + overhang) / (float)reduction;
    spec->to = (spec->to + overhang) / (float)reduction;
    spec->inputs = inputs;
}

static bool attach_axis(Planner *planner, const AxisSpec *spec, ResampleAxis *tables,
                        const void **held)
{
    if (axis_is_identity(spec))
        return true;
    const Axis *axis = axis_get(planner->cache, spec, planner->err);
    if (!axis)
        return false;
    *held = axis;
    tables->taps = axis->tables.taps; /* one by one, so that the op's padding stays zero */
    tables->first = axis->tables.first;
    tables->weights = axis->tables.weights;
    tables->serial = axis->tables.serial;
    return true;
}

static Rect part_read(const Step *resample)
{
    const Axis *x = resample->held[0];
    const Axis *y = resample->held[1];
    return (Rect){.x = x ? x->start : 0,
                  .y = y ? y->start : 0,
                  .width = x ? x->length : resample->x.inputs,
                  .height = y ? y->length : resample->y.inputs};
}

static bool check_between_passes(Planner *planner, const Op *op)
{
    bool down_first = op->resample.vertical_first;
    if (op->resample.nearest || planner_allows(planner, down_first ? op->in.width : op->out.width,
                                               down_first ? op->out.height : op->in.height))
        return true;
    return error_prefix(planner->err, "between its two passes");
}

static bool finish_resample(Plan *plan, Planner *planner, Step *step)
{
    planner->stage = step->op.stage;
    bool leads = step == leading_step(planner);
    if (leads && step->may_reduce) {
        plan->decode.reduction = choose_reduction(planner->steps, step);
        reduce_axis(&step->x, plan->decode.reduction);
        reduce_axis(&step->y, plan->decode.reduction);
    }
    step->x.trim_step = leads ? REGION_X_STEP : 0;
    step->y.trim_step = leads ? REGION_Y_STEP : 0;
    ResampleOp *resample = &step->op.resample;
    if (!attach_axis(planner, &step->x, &resample->x, &step->held[0]) ||
        !attach_axis(planner, &step->y, &resample->y, &step->held[1]))
        return false;
    if (resample->nearest || !resample->x.taps || !resample->y.taps)
        resample->vertical_first = false;
    if (leads)
        narrow(plan, planner, step, part_read(step));
    return check_between_passes(planner, &step->op);
}

static void release_held(void *value)
{
    const PlanStore *store = value;
    for (size_t i = 0; i < store->held_count; i++)
        cache_release(store->held[i]);
}

/* Takes the steps, and what they hold, from the planner. */
static const Plan *pack(const Plan *plan, Planner *planner, CacheKey key)
{
    size_t count = (size_t)planner->step_count;
    size_t size = sizeof(PlanStore) + count * (sizeof(Op) + sizeof planner->next.held);
    PlanStore *store = cache_allocate(key, size, release_held, planner->err);
    if (!store)
        return NULL;
    store->plan = *plan;
    store->plan.ops = store->ops;
    store->plan.op_count = planner->step_count;
    store->held = (const void **)(store->ops + count);
    store->held_count = 0;
    for (size_t i = 0; i < count; i++) {
        const Step *step = &planner->steps[i];
        memcpy(&store->ops[i], &step->op, sizeof(Op));
        for (size_t k = 0; k < COUNT(step->held); k++)
            store->held[store->held_count++] = step->held[k];
    }
    store->plan.cpu_memory = cpu_plan_memory(&store->plan);
    store->plan.cpu_seconds = cpu_plan_cost(&store->plan);
    planner->step_count = 0;
    return cache_publish(planner->cache, store);
}

/* The steps must be simplified. If only a turn is left and the stages have moved no point, that
 * turn is the one which makes the picture upright. */
static bool keeps_pixels(const Plan *plan, const Planner *planner, Shape stored)
{
    for (int i = 0; i < planner->step_count; i++)
        if (planner->steps[i].op.kind != OP_REORIENT)
            return false;
    return transform_is_identity(plan->transform) && plan->result.channels == stored.channels;
}

const Plan *planner_finish(Planner *planner, Shape stored, bool luma, CacheKey key)
{
    Shape decoded = {stored.width, stored.height, luma ? 1 : stored.channels};
    Plan plan = {
        .decode = {.luma = luma, .reduction = 1, .region = {0, 0, decoded.width, decoded.height}},
        .decoded = decoded,
        .result = planner->shape,
        .becomes_srgb = planner->becomes_srgb,
    };
    if (!planner_transform(planner, &plan.transform))
        return NULL;
    planner->step_count = simplify_steps(planner->steps, planner->step_count);
    plan.keeps_pixels = keeps_pixels(&plan, planner, stored);
    if (planner->defers_past)
        defer_conversion(planner->steps, planner->step_count, planner->defers_past);
    decode_crops(&plan, planner);
    for (int i = 0; i < planner->step_count; i++) {
        Step *step = &planner->steps[i];
        if (step->op.kind == OP_RESAMPLE && !finish_resample(&plan, planner, step))
            return NULL;
    }
    return pack(&plan, planner, key);
}

void plan_hold(const Plan *plan)
{
    cache_hold(plan);
}

void plan_release(const Plan *plan)
{
    cache_release(plan);
}
