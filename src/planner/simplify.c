/* Neighbouring tables become one, and a crop becomes part of the resample before it. Turns and
 * mirrorings are gathered into one and put off for as long as the picture does not grow, so a
 * sideways photograph is turned when it has become a thumbnail. */
#include "planner/simplify.h"

#include <string.h>

typedef struct {
    Step *steps;
    int count;       /* how many are finished */
    Shape shape;     /* what they give */
    int stage;       /* the latest that has been seen */
    ReorientOp turn; /* has been put off, and is still to be done */
} Rewrite;

static void swap_ints(int *a, int *b)
{
    int old_a = *a;
    *a = *b;
    *b = old_a;
}

static Shape turned(Shape shape, ReorientOp turn)
{
    if (turn.transpose)
        swap_ints(&shape.width, &shape.height);
    return shape;
}

static ReorientOp combine_turns(ReorientOp first, ReorientOp second)
{
    bool across = first.transpose ? second.mirror_y : second.mirror_x;
    bool down = first.transpose ? second.mirror_x : second.mirror_y;
    return (ReorientOp){.transpose = first.transpose != second.transpose,
                        .mirror_x = first.mirror_x != across,
                        .mirror_y = first.mirror_y != down};
}

static bool is_better_before_turn(const Op *op)
{
    if (!op_has(op, TRAIT_COMMUTES_WITH_TURN))
        return false;
    uint64_t bytes_in = shape_pixels(op->in) * (uint64_t)op->in.channels;
    uint64_t bytes_out = shape_pixels(op->out) * (uint64_t)op->out.channels;
    /* A table goes first even if it adds colours, since it may merge with another there. */
    return op->kind == OP_TABLE || bytes_out <= bytes_in;
}

static void swap_axes(Step *step)
{
    Op *op = &step->op;
    if (op->kind == OP_SEPARABLE) {
        bool along_x = op->separable.along_x;
        op->separable.along_x = op->separable.along_y;
        op->separable.along_y = along_x;
    } else if (op->kind == OP_BOX) {
        swap_ints(&op->box.size_x, &op->box.size_y);
    } else if (op->kind == OP_CANVAS) {
        swap_ints(&op->canvas.x, &op->canvas.y);
    } else if (op->kind == OP_RESAMPLE) {
        AxisSpec x = step->x;
        step->x = step->y;
        step->y = x;
        op->resample.vertical_first = !op->resample.vertical_first;
    }
}

/* Changes a step that follows `turn` into the one that does the same before it. */
static void move_before_turn(Step *step, ReorientOp turn)
{
    Op *op = &step->op;
    op->in = turned(op->in, turn);
    op->out = turned(op->out, turn);
    if (turn.transpose)
        swap_axes(step);
    if (op->kind == OP_RESAMPLE) {
        step->x.mirrored = turn.mirror_x;
        step->y.mirrored = turn.mirror_y;
    }
    if (op->kind == OP_CANVAS && turn.mirror_x)
        op->canvas.x = op->out.width - op->in.width - op->canvas.x;
    if (op->kind == OP_CANVAS && turn.mirror_y)
        op->canvas.y = op->out.height - op->in.height - op->canvas.y;
}

/* Appends the turn that was put off. There is room, since the steps that it came from were left
 * out. */
static void settle_turn(Rewrite *rewrite)
{
    ReorientOp turn = rewrite->turn;
    if (!turn.transpose && !turn.mirror_x && !turn.mirror_y)
        return;
    Step *step = &rewrite->steps[rewrite->count++];
    memset(step, 0, sizeof *step);
    step->op.kind = OP_REORIENT;
    step->op.stage = rewrite->stage;
    step->op.in = rewrite->shape;
    step->op.out = turned(rewrite->shape, turn);
    step->op.reorient = turn;
    rewrite->turn = (ReorientOp){0};
}

bool op_is_crop(const Op *op)
{
    return op->kind == OP_CANVAS && op->canvas.x <= 0 && op->canvas.y <= 0 &&
           op->out.width - op->canvas.x <= op->in.width &&
           op->out.height - op->canvas.y <= op->in.height;
}

static bool changes_nothing(const Op *op)
{
    if (!shape_equal(op->in, op->out))
        return false;
    if (op->kind != OP_TABLE)
        return op_is_crop(op);
    for (int level = 0; level < 256; level++)
        if (op->table.levels[0][level] != level)
            return false;
    return true;
}

static const uint8_t *table_for(const Op *op, int colour)
{
    return op->table.levels[op->in.channels == op->out.channels ? 0 : colour];
}

/* Gives `first` the tables that do the work of both. */
static void merge_tables(Op *first, const Op *second)
{
    TableOp merged = {0};
    int count = first->in.channels == second->out.channels ? 1 : 3;
    for (int c = 0; c < count; c++)
        for (int level = 0; level < 256; level++)
            merged.levels[c][level] = table_for(second, c)[table_for(first, c)[level]];
    first->table = merged;
}

/* Does the work of `op` in the step before it, if it can. */
static bool absorb(Step *step, const Op *op)
{
    if (step->op.kind == OP_TABLE && op->kind == OP_TABLE) {
        merge_tables(&step->op, op);
    } else if (step->op.kind == OP_RESAMPLE && op_is_crop(op) && !axis_is_identity(&step->x) &&
               !axis_is_identity(&step->y)) {
        step->x.skip -= op->canvas.x;
        step->y.skip -= op->canvas.y;
        step->x.keep = op->out.width;
        step->y.keep = op->out.height;
    } else {
        return false;
    }
    step->op.out = op->out;
    return true;
}

static void append(Rewrite *rewrite, const Step *step)
{
    rewrite->shape = step->op.out;
    if (rewrite->count == 0 || !absorb(&rewrite->steps[rewrite->count - 1], &step->op))
        memmove(&rewrite->steps[rewrite->count++], step, sizeof *step);
    if (changes_nothing(&rewrite->steps[rewrite->count - 1].op))
        rewrite->count--;
}

int simplify_steps(Step *steps, int count)
{
    if (count == 0)
        return 0;
    Rewrite rewrite = {.steps = steps, .shape = steps[0].op.in};
    for (int i = 0; i < count; i++) {
        Step *step = &steps[i];
        int stage = step->op.stage;
        if (step->op.kind == OP_REORIENT) {
            rewrite.turn = combine_turns(rewrite.turn, step->op.reorient);
        } else {
            if (is_better_before_turn(&step->op))
                move_before_turn(step, rewrite.turn);
            else
                settle_turn(&rewrite);
            append(&rewrite, step);
        }
        rewrite.stage = stage;
    }
    settle_turn(&rewrite);
    return rewrite.count;
}
