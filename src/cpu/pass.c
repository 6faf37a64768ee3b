#include "cpu/pass.h"

#include "cpu/avx2/avx2.h"
#include "cpu/ops/averager.h"
#include "cpu/ops/ops.h"

static void (*const describers[OP_KIND_COUNT])(Pass *) = {
    [OP_TABLE] = describe_table,
    [OP_MATRIX] = describe_matrix,
    [OP_LEVELS] = describe_levels,
    [OP_FLATTEN] = describe_flatten,
    [OP_COMPOSITE] = describe_composite,
    [OP_SEPARABLE] = describe_separable,
    [OP_BOX] = describe_box,
    [OP_STENCIL] = describe_stencil,
    [OP_MEDIAN] = describe_median,
    [OP_DIFFUSE] = describe_diffuse,
    [OP_RESAMPLE] = describe_resample,
    [OP_REORIENT] = describe_reorient,
    [OP_CANVAS] = describe_canvas,
    [OP_WARP] = describe_warp,
    [OP_SPHERES] = describe_spheres,
};

CpuIsa cpu_best_isa(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return CPU_AVX2;
#endif
    return CPU_PLAIN;
}

int pass_count(const Op *op)
{
    if (op->kind == OP_DIFFUSE)
        return count_diffuse_passes(op);
    return op->kind == OP_RESAMPLE ? count_resample_passes(op) : 1;
}

Pass pass_describe(const Op *op, int index, CpuIsa isa)
{
    Pass pass = {.op = op,
                 .index = index,
                 .isa = isa,
                 .in = op->in,
                 .out = op->out,
                 .averager = &plain_averager,
                 .min_rows = 1,
                 .row_cost = 10};
    describers[op->kind](&pass);
#ifdef __x86_64__
    if (isa == CPU_AVX2)
        avx2_substitute(&pass);
#endif
    return pass;
}

Span pass_reach(const Pass *pass, Span rows)
{
    if (pass->needs_whole)
        return (Span){0, pass->in.height};
    if (pass->reach)
        return pass->reach(pass, rows);
    return (Span){clamp_int(rows.first - pass->halo, 0, pass->in.height),
                  clamp_int(rows.end + pass->halo, 0, pass->in.height)};
}
