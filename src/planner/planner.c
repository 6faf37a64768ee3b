/* Records the ops that stages ask for. */
#include "planner/planner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const int32_t luma_weights[3] = {19595, 38470, 7471};

Op *planner_begin(Planner *planner, OpKind kind)
{
    Step *step = &planner->next;
    memset(step, 0, sizeof *step);
    step->may_reduce = planner->may_reduce;
    step->op.kind = kind;
    step->op.stage = planner->stage;
    step->op.in = planner->shape;
    step->op.out = planner->shape;
    return &step->op;
}

static bool make_room(Planner *planner)
{
    if (planner->step_count < planner->capacity)
        return true;
    int capacity = max_int(2 * planner->capacity, 4);
    Step *steps = realloc(planner->steps, (size_t)capacity * sizeof *steps);
    if (!steps)
        return error_out_of_memory(planner->err);
    planner->steps = steps;
    planner->capacity = capacity;
    return true;
}

static void release_step(const Step *step)
{
    for (size_t i = 0; i < COUNT(step->held); i++)
        cache_release(step->held[i]);
}

bool planner_add(Planner *planner)
{
    Shape out = planner->next.op.out;
    if (!planner_allows(planner, out.width, out.height) || !make_room(planner)) {
        release_step(&planner->next);
        return false;
    }
    memcpy(&planner->steps[planner->step_count++], &planner->next, sizeof(Step));
    planner->shape = out;
    return true;
}

void planner_hold(Planner *planner, const void *value)
{
    planner->next.held[0] = value;
}

bool planner_allows(Planner *planner, int64_t width, int64_t height)
{
    if (width > MAX_SIDE || height > MAX_SIDE)
        return error_set(planner->err, ERR_INPUT,
                         "%" PRId64 "x%" PRId64 " is over the limit of %d pixels a side", width,
                         height, MAX_SIDE);
    if ((uint64_t)(width * height) > planner->max_pixels)
        return error_set(planner->err, ERR_INPUT,
                         "%" PRId64 "x%" PRId64 " is over the limit of %" PRIu64
                         " pixels (--max-pixels)",
                         width, height, planner->max_pixels);
    return true;
}

void planner_free(Planner *planner)
{
    for (int i = 0; i < planner->step_count; i++)
        release_step(&planner->steps[i]);
    free(planner->steps);
}

bool planner_table(Planner *planner, const uint8_t levels[256])
{
    TableOp *table = &planner_begin(planner, OP_TABLE)->table;
    memcpy(table->levels[0], levels, sizeof table->levels[0]);
    return planner_add(planner);
}

/* A table rather than a matrix, so that it merges with the tone stages around it. */
static bool spread_gray(Planner *planner)
{
    Op *op = planner_begin(planner, OP_TABLE);
    op->out.channels += 2;
    for (int c = 0; c < 3; c++)
        for (int level = 0; level < 256; level++)
            op->table.levels[c][level] = (uint8_t)level;
    return planner_add(planner);
}

bool planner_convert(Planner *planner, int colours, bool needs_alpha)
{
    int old_colours = colour_count(planner->shape.channels);
    bool had_alpha = has_alpha(planner->shape.channels);
    bool adds_alpha = needs_alpha && !had_alpha;
    if (!adds_alpha && colours >= old_colours)
        return colours == old_colours || spread_gray(planner);

    Op *op = planner_begin(planner, OP_MATRIX);
    op->out.channels = colours + (had_alpha || adds_alpha);
    if (colours < old_colours)
        memcpy(op->matrix.weights[0], luma_weights, sizeof luma_weights);
    else
        for (int c = 0; c < colours; c++)
            op->matrix.weights[c][c % old_colours] = MATRIX_ONE;
    if (had_alpha)
        op->matrix.weights[colours][old_colours] = MATRIX_ONE;
    if (adds_alpha)
        op->matrix.offsets[colours] = 255 * MATRIX_ONE;
    return planner_add(planner);
}

bool planner_flatten(Planner *planner, Colour background)
{
    if (!has_alpha(planner->shape.channels))
        return true;
    uint8_t pixel[4];
    if (!planner_admit(planner, background, pixel))
        return false;
    Op *op = planner_begin(planner, OP_FLATTEN);
    op->out.channels--;
    memcpy(op->flatten.background, pixel, (size_t)op->out.channels);
    return planner_add(planner);
}

bool planner_crop(Planner *planner, Rect part)
{
    Op *op = planner_begin(planner, OP_CANVAS);
    op->out.width = part.width;
    op->out.height = part.height;
    op->canvas.x = -part.x;
    op->canvas.y = -part.y;
    return planner_add(planner);
}

bool planner_reorient(Planner *planner, ReorientOp turn)
{
    Op *op = planner_begin(planner, OP_REORIENT);
    op->reorient = turn;
    if (turn.transpose) {
        op->out.width = op->in.height;
        op->out.height = op->in.width;
    }
    return planner_add(planner);
}

bool planner_upright(Planner *planner, int orientation)
{
    static const ReorientOp turns[] = {
        [2] = {.mirror_x = true},
        [3] = {.mirror_x = true, .mirror_y = true},
        [4] = {.mirror_y = true},
        [5] = {.transpose = true},
        [6] = {.transpose = true, .mirror_y = true},
        [7] = {.transpose = true, .mirror_x = true, .mirror_y = true},
        [8] = {.transpose = true, .mirror_x = true},
    };
    if (orientation < 2 || orientation >= (int)COUNT(turns))
        return true;
    if (!planner_reorient(planner, turns[orientation]))
        return false;
    planner->steps[planner->step_count - 1].undoes_orientation = true;
    return true;
}

static AxisSpec axis_spec(Filter filter, int inputs, int outputs, double from, double to)
{
    return (AxisSpec){.filter = filter,
                      .inputs = inputs,
                      .outputs = outputs,
                      .from = (float)from,
                      .to = (float)to,
                      .keep = outputs};
}

bool planner_resample(Planner *planner, Resampling resampling)
{
    /* Pillow shrinks a strip down its length first, once it is this many times as tall as wide. */
    enum { TALL_STRIP = 100 };

    if (!planner_allows(planner, resampling.width, resampling.height))
        return false;
    Op *op = planner_begin(planner, OP_RESAMPLE);
    Step *step = &planner->next;
    Filter filter = resampling.filter;
    op->out.width = (int)resampling.width;
    op->out.height = (int)resampling.height;
    step->x = axis_spec(filter, op->in.width, op->out.width, resampling.left, resampling.right);
    step->y = axis_spec(filter, op->in.height, op->out.height, resampling.top, resampling.bottom);
    if (axis_is_identity(&step->x) && axis_is_identity(&step->y))
        return true;
    op->resample.nearest = filter == FILTER_NEAREST;
    op->resample.vertical_first =
        op->in.height > TALL_STRIP * op->in.width && op->out.height < op->in.height;
    return planner_add(planner);
}

bool planner_resize(Planner *planner, int64_t width, int64_t height, Filter filter)
{
    return planner_resample(planner, (Resampling){.width = width,
                                                  .height = height,
                                                  .right = planner->shape.width,
                                                  .bottom = planner->shape.height,
                                                  .filter = filter});
}
