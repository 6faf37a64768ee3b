#include "apply.h"
#include "cpu/describe.h"
#include "variant.h"

typedef bool Apply(const Op *op, const Image *in, const Image *out, Error *err);

static bool run_with(Apply *apply, const Case *cases, int count, Error *err)
{
    for (int i = 0; i < count; i++)
        if (!apply(cases[i].op, &cases[i].in, &cases[i].out, err))
            return false;
    return true;
}

static bool run_plain(const Case *cases, int count, Error *err)
{
    return run_with(apply_plain, cases, count, err);
}

static bool run_avx2(const Case *cases, int count, Error *err)
{
    return run_with(apply_best, cases, count, err);
}

static bool supports_avx2(const Op *op)
{
    (void)op;
    return cpu_best_isa() == CPU_AVX2;
}

/* Plain C is the reference too, but there it has packed rows and no guards. */
const Variant cpu_variants[] = {
    {.name = "plain", .run = run_plain},
    {.name = "avx2", .supports = supports_avx2, .run = run_avx2},
    {0},
};
