#include "cpu/cpu.h"
#include "variant.h"

static bool run_with(CpuIsa isa, const Case *cases, int count, Error *err)
{
    for (int i = 0; i < count; i++)
        if (!cpu_apply_with(isa, cases[i].op, &cases[i].in, &cases[i].out, err))
            return false;
    return true;
}

static bool run_plain(const Case *cases, int count, Error *err)
{
    return run_with(CPU_PLAIN, cases, count, err);
}

static bool run_avx2(const Case *cases, int count, Error *err)
{
    return run_with(CPU_AVX2, cases, count, err);
}

static bool supports_avx2(const Op *op)
{
    (void)op;
    return cpu_best_isa() >= CPU_AVX2;
}

/* Plain C is the reference too, but there it has packed rows and no guards. */
const Variant cpu_variants[] = {
    {.name = "plain", .run = run_plain},
    {.name = "avx2", .supports = supports_avx2, .run = run_avx2},
    {0},
};
