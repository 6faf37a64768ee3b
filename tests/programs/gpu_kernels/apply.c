#include "apply.h"

#include "core/buffer.h"
#include "cpu/describe.h"

typedef struct {
    Buffer between[2]; /* passes take turns to write these */
    Buffer table, scratch;
} Workspace;

static bool take_image(Buffer *buffer, Shape shape, Image *image, Error *err)
{
    size_t stride = (size_t)shape_row_bytes(shape);
    if (!buffer_reset(buffer, size_mul(stride, (size_t)shape.height), err))
        return false;
    *image = (Image){.pixels = buffer->data, .stride = stride, .shape = shape};
    return true;
}

static bool run_pass(Pass *pass, const Image *in, const Image *out, Workspace *space, Error *err)
{
    if (!buffer_reset(&space->table, pass->table_bytes, err) ||
        !buffer_reset(&space->scratch, pass->scratch_bytes, err))
        return false;
    Band band = {.in = window_over(in),
                 .rows = {0, pass->out.height},
                 .out = *out,
                 .scratch = space->scratch.data};
    pass->table = space->table.data;
    if (pass->prepare)
        pass->prepare(pass, &band.in);
    pass->run(pass, &band);
    return true;
}

static bool apply_with(CpuIsa isa, const Op *op, const Image *in, const Image *out, Error *err)
{
    Workspace space = {0};
    Image from = in ? *in : (Image){0};
    int count = pass_count(op);
    bool ok = true;
    for (int index = 0; ok && index < count; index++) {
        Pass pass = pass_describe(op, index, isa);
        Image to = *out;
        if (index < count - 1)
            ok = take_image(&space.between[index % 2], pass.out, &to, err);
        ok = ok && run_pass(&pass, &from, &to, &space, err);
        from = to;
    }
    buffer_free(&space.between[0]);
    buffer_free(&space.between[1]);
    buffer_free(&space.table);
    buffer_free(&space.scratch);
    return ok;
}

bool apply_plain(const Op *op, const Image *in, const Image *out, Error *err)
{
    return apply_with(CPU_PLAIN, op, in, out, err);
}

bool apply_best(const Op *op, const Image *in, const Image *out, Error *err)
{
    return apply_with(cpu_best_isa(), op, in, out, err);
}
