#include "cpu/describe.h"

#include "cpu/avx2/avx2.h"
#include "cpu/ops/averager.h"
#include "cpu/ops/ops.h"

static void (*const describers[OP_KIND_COUNT])(Pass *) = {
#define OP(kind, name, describe, record, traits) [kind] = (describe),
#include "ops/list.inc"
#undef OP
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
    return pass_describe(op, 0, CPU_PLAIN).count;
}

Pass pass_describe(const Op *op, int index, CpuIsa isa)
{
    Pass pass = {.op = op,
                 .index = index,
                 .count = 1,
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
