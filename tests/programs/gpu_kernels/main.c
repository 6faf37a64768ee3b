/* Compares every way of running an op with plain C, byte for byte.
 *
 *     gpu_kernels VARIANT OP FIRST_SEED COUNT
 *
 * VARIANT is the start of the variants' names, and OP is an op's name or `all`. With VARIANT
 * `chains`, OP is the number of helpers, and chains of ops go through the banded executor.
 * Each variant and op gets a line with the number of trials that it passed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trials.h"

typedef struct {
    const char *program;
    uint64_t first_seed, count;
    const char *variant_name, *op_name;
    const Variant *variant; /* NULL for chains */
    OpKind kind;
} Series;

static bool run_series(const Series *series)
{
    uint64_t passed = 0;
    for (uint64_t seed = series->first_seed; seed < series->first_seed + series->count; seed++) {
        Error err = {0};
        Verdict verdict = series->variant
                              ? try_op(series->variant, series->kind, seed, &err)
                              : try_chain((int)strtol(series->op_name, NULL, 10), seed, &err);
        release_all();
        if (verdict == TRIAL_FAILED) {
            printf("FAILED: %s\nreplay: %s %s %s %" PRIu64 " 1\n", err.message, series->program,
                   series->variant_name, series->op_name, seed);
            return false;
        }
        passed += verdict == TRIAL_PASSED;
    }
    printf("%s %s %" PRIu64 "\n", series->variant_name, series->op_name, passed);
    return true;
}

static bool run_variants(const Variant *variants, const Series *asked)
{
    bool ok = true;
    for (const Variant *variant = variants; variant->name; variant++) {
        if (strncmp(variant->name, asked->variant_name, strlen(asked->variant_name)) != 0)
            continue;
        for (int kind = 0; kind < OP_KIND_COUNT; kind++) {
            Series series = *asked;
            series.variant = variant;
            series.variant_name = variant->name;
            series.kind = (OpKind)kind;
            series.op_name = op_name(series.kind);
            if (strcmp(asked->op_name, "all") == 0 || strcmp(asked->op_name, series.op_name) == 0)
                ok = run_series(&series) && ok;
        }
    }
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        printf("usage: %s VARIANT|chains OP|all|HELPERS FIRST_SEED COUNT\n", argv[0]);
        return 2;
    }
    const Series asked = {.program = argv[0],
                          .variant_name = argv[1],
                          .op_name = argv[2],
                          .first_seed = strtoull(argv[3], NULL, 10),
                          .count = strtoull(argv[4], NULL, 10)};
    if (strcmp(asked.variant_name, "chains") == 0)
        return run_series(&asked) ? 0 : 1;
    bool on_cpu = run_variants(cpu_variants, &asked);
    bool on_cuda = run_variants(cuda_variants, &asked);
    return on_cpu && on_cuda ? 0 : 1;
}
