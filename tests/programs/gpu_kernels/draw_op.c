/* Ops with any parameters that op.h allows, whether or not a stage would plan them. */
#include <math.h>
#include <string.h>

#include "draw.h"
#include "ops/warp.h"
#include "stages/scene.h"

static void draw_bytes(Rng *rng, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)draw_bits(rng);
}

/* Mostly small, as people use them. */
static int draw_odd(Rng *rng, int limit)
{
    if (draw_one_in(rng, 16))
        return limit;
    int most = draw_one_in(rng, 4) ? limit : min_int(limit, 9);
    return 2 * draw_int(rng, 0, most / 2) + 1;
}

static Border draw_border(Rng *rng)
{
    return draw_one_in(rng, 2) ? BORDER_REFLECT : BORDER_CLAMP;
}

static void draw_table(Op *op, Rng *constants)
{
    draw_bytes(constants, op->table.levels, sizeof op->table.levels);
    if (op->in.channels < 3 && draw_one_in(constants, 2))
        op->out.channels += 2;
}

static void draw_matrix(Op *op, Rng *constants)
{
    static const int limits[] = {1 << 14, 1 << 15, 1 << 16, 1 << 17, 1 << 20};
    const int limit = DRAW_FROM(constants, limits);
    const int lowest = draw_one_in(constants, 2) ? 0 : -limit;
    const bool copies = draw_one_in(constants, 4);
    op->out.channels = draw_int(constants, 1, 4);
    for (int c = 0; c < op->out.channels; c++) {
        if (copies) {
            op->matrix.weights[c][draw_int(constants, 0, op->in.channels - 1)] = 1 << MATRIX_SHIFT;
            continue;
        }
        for (int k = 0; k < op->in.channels; k++)
            op->matrix.weights[c][k] = draw_int(constants, lowest, limit);
        if (draw_one_in(constants, 2))
            op->matrix.offsets[c] =
                draw_int(constants, -(255 << MATRIX_SHIFT), 255 << MATRIX_SHIFT);
    }
}

static void draw_levels(Op *op, Rng *constants)
{
    static const uint32_t cuts[] = {0, 0, 1, 10000, 200000, 499999, 500000};
    if (op->in.channels < 3 && draw_one_in(constants, 2))
        op->levels.rule = LEVELS_OTSU;
    else
        op->levels.cut_per_million = DRAW_FROM(constants, cuts);
}

/* Where something of this length goes: inside, overhanging, or now and then wholly outside. */
static int draw_position(Rng *rng, int length, int room)
{
    if (draw_one_in(rng, 4))
        return draw_int(rng, -length - 2, room + 2);
    return draw_int(rng, min_int(room - length, 0), max_int(room - length, 0));
}

static void draw_composite(Op *op, Rng *rng)
{
    Shape shape = draw_shape(rng, colour_count(op->in.channels) + 1);
    op->composite.picture = draw_picture(rng, shape);
    op->composite.x = draw_position(rng, shape.width, op->in.width);
    op->composite.y = draw_position(rng, shape.height, op->in.height);
}

static void draw_separable(SeparableOp *op, Rng *constants)
{
    static const int32_t sharpens[] = {1, 128, 256, 700, 25600};
    const int axes = draw_int(constants, 0, 5);
    op->size = draw_odd(constants, MAX_FILTER_SIZE);
    op->along_x = axes != 0;
    op->along_y = axes != 1;
    op->border = draw_border(constants);
    op->sharpen = draw_one_in(constants, 3) ? DRAW_FROM(constants, sharpens) : 0;

    const int radius = op->size / 2;
    const int lump = 1 << draw_int(constants, 0, 7);
    for (int dealt = 0; dealt < 128; dealt += lump) {
        int k = draw_int(constants, 0, radius);
        op->taps[radius - k] += lump;
        op->taps[radius + k] += lump;
    }
}

static void draw_box(Op *op, Rng *constants)
{
    const int size = draw_odd(constants, MAX_FILTER_SIZE);
    const int axes = draw_int(constants, 0, 5);
    op->box.size_x = axes == 0 ? 1 : size;
    op->box.size_y = axes == 1 ? 1 : size;
    op->box.border = draw_border(constants);
    op->box.thresholds = op->in.channels < 3 && draw_one_in(constants, 3);
    if (op->box.thresholds)
        op->box.offset = draw_int(constants, -20, 20);
}

static void draw_stencil(Op *op, Rng *constants)
{
    static const int limits[] = {1 << 10, 1 << 14, 1 << 16, 1 << 19, 1 << 24, INT32_MAX};
    StencilOp *stencil = &op->stencil;
    stencil->rule = (StencilRule)draw_int(constants, STENCIL_AVERAGE,
                                          op->in.channels < 3 ? STENCIL_GRADIENT : STENCIL_LINEAR);
    const bool gradient = stencil->rule == STENCIL_GRADIENT;
    stencil->width = gradient ? 3 : draw_odd(constants, MAX_STENCIL_SIZE);
    stencil->height = gradient ? 3 : draw_odd(constants, MAX_STENCIL_SIZE);
    const int count = stencil->width * stencil->height;
    if (stencil->rule == STENCIL_AVERAGE) {
        for (int left = 1 << STENCIL_SHIFT; left > 0;) {
            int share = draw_int(constants, 1, min_int(left, (1 << STENCIL_SHIFT) / count));
            stencil->weights[draw_int(constants, 0, count - 1)] += share;
            left -= share;
        }
    } else if (stencil->rule == STENCIL_LINEAR) {
        const int limit = DRAW_FROM(constants, limits);
        for (int k = 0; k < count; k++)
            stencil->weights[k] =
                draw_one_in(constants, 4) ? 0 : draw_int(constants, -limit, limit);
        stencil->offset = draw_int(constants, -(64 << STENCIL_SHIFT), 255 << STENCIL_SHIFT);
    }
}

static void draw_diffuse(DiffuseOp *op, Rng *constants)
{
    op->steps = draw_int(constants, 1, draw_one_in(constants, 4) ? 40 : 9);
    op->rate = draw_one_in(constants, 2) ? 1 << 30 : draw_int(constants, 0, 1 << 30);
    op->hold = draw_one_in(constants, 2) ? 256 : draw_int(constants, 0, 255);
}

static void draw_reorient(Op *op, Rng *constants, Rng *rng)
{
    op->reorient.transpose = draw_one_in(constants, 2);
    op->reorient.mirror_x = draw_one_in(rng, 2);
    op->reorient.mirror_y = draw_one_in(rng, 2);
    if (op->reorient.transpose)
        op->out = (Shape){op->in.height, op->in.width, op->in.channels};
}

/* Any shape, or one near the input's. */
static Shape draw_frame(Rng *rng, Shape in)
{
    if (draw_one_in(rng, 4))
        return draw_shape(rng, in.channels);
    in.width = draw_int(rng, ceil_div(in.width, 4), in.width + in.width / 3 + 2);
    in.height = draw_int(rng, ceil_div(in.height, 4), in.height + in.height / 3 + 2);
    return in;
}

static void draw_canvas(Op *op, Rng *constants, Rng *rng)
{
    op->out = draw_frame(rng, op->in);
    op->canvas.x = draw_position(rng, op->in.width, op->out.width);
    op->canvas.y = draw_position(rng, op->in.height, op->out.height);
    draw_bytes(constants, op->canvas.fill, (size_t)op->in.channels);
}

/* A turn about the centres. */
static void draw_warp(Op *op, Rng *constants, Rng *rng)
{
    const double one = (double)((int64_t)1 << WARP_SHIFT);
    const double angle = draw_int(constants, 0, 71) * M_PI / 36;
    WarpOp *warp = &op->warp;
    op->out = draw_frame(rng, op->in);
    warp->du_dx = warp->dv_dy = llround(cos(angle) * one);
    warp->du_dy = llround(sin(angle) * one);
    warp->dv_dx = -warp->du_dy;
    const int64_t across = op->out.width - 1;
    const int64_t down = op->out.height - 1;
    warp->u0 = (llround((op->in.width - 1) * one) - across * warp->du_dx - down * warp->du_dy) / 2;
    warp->v0 = (llround((op->in.height - 1) * one) - across * warp->dv_dx - down * warp->dv_dy) / 2;
    draw_bytes(constants, warp->fill, (size_t)op->in.channels);
    if (has_alpha(op->in.channels) && draw_one_in(constants, 2))
        warp->fill[op->in.channels - 1] = 0;
}

static void draw_spheres(Op *op, Rng *constants)
{
    static Scene scene; /* a trial has one */
    const int count = draw_int(constants, 1, draw_one_in(constants, 8) ? MAX_SPHERES : 8);
    scene_arrange(&scene, count, draw_bits(constants));
    op->spheres.scene = &scene;
    op->in = (Shape){0};
}

bool op_accepts(OpKind kind, int channels)
{
    if (kind == OP_SPHERES)
        return channels == 3;
    if (kind == OP_COLOUR)
        return channels >= 3;
    return kind != OP_FLATTEN || has_alpha(channels);
}

Op draw_op(OpKind kind, Shape in, Rng constants, Rng *rng)
{
    Op op;
    memset(&op, 0, sizeof op);
    op.kind = kind;
    op.in = op.out = in;
    switch (kind) {
    case OP_TABLE:
        draw_table(&op, &constants);
        break;
    case OP_MATRIX:
        draw_matrix(&op, &constants);
        break;
    case OP_COLOUR:
        draw_colour(&op.colour, &constants);
        break;
    case OP_LEVELS:
        draw_levels(&op, &constants);
        break;
    case OP_FLATTEN:
        op.out.channels--;
        draw_bytes(&constants, op.flatten.background, (size_t)op.out.channels);
        break;
    case OP_COMPOSITE:
        draw_composite(&op, rng);
        break;
    case OP_SEPARABLE:
        draw_separable(&op.separable, &constants);
        break;
    case OP_BOX:
        draw_box(&op, &constants);
        break;
    case OP_STENCIL:
        draw_stencil(&op, &constants);
        break;
    case OP_MEDIAN:
        op.median.size = max_int(draw_odd(&constants, MAX_MEDIAN_SIZE), 3);
        break;
    case OP_DIFFUSE:
        draw_diffuse(&op.diffuse, &constants);
        break;
    case OP_RESAMPLE:
        draw_resample(&op, &constants, rng);
        break;
    case OP_REORIENT:
        draw_reorient(&op, &constants, rng);
        break;
    case OP_CANVAS:
        draw_canvas(&op, &constants, rng);
        break;
    case OP_WARP:
        draw_warp(&op, &constants, rng);
        break;
    case OP_SPHERES:
        draw_spheres(&op, &constants);
        break;
    case OP_KIND_COUNT: /* With no default, the compiler names an op that is missing here. */
        break;
    }
    return op;
}
