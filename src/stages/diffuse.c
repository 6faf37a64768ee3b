#include <math.h>

#include "ops/diffuse.h"
#include "planner/planner.h"
#include "stages/params.h"

typedef struct {
    int steps;
    double rate;
    int hold; /* "none" is parsed as 256, which holds no sample */
} DiffuseArgs;

static const char *const hold_names[] = {"none", NULL};

static const Param diffuse_params[] = {
    {.name = "steps",
     .placeholder = "STEPS",
     .type = &param_integer,
     .at = offsetof(DiffuseArgs, steps),
     .min = 1,
     .max = 100000,
     .required = true,
     .help = "how many steps to take"},
    {.name = "rate",
     .placeholder = "RATE",
     .type = &param_real,
     .at = offsetof(DiffuseArgs, rate),
     .min = 0,
     .max = 0.25,
     .fallback = "0.25",
     .help = "how much flows in a step"},
    {.name = "hold",
     .placeholder = "LEVEL",
     .type = &param_integer,
     .at = offsetof(DiffuseArgs, hold),
     .min = 0,
     .max = 255,
     .choices = hold_names,
     .keyed = true,
     .fallback = "none",
     .help = "samples that start at or above it stay, as sources of heat"},
};

static bool plan_diffuse(const void *args, Planner *planner)
{
    const DiffuseArgs *diffuse = args;
    int32_t rate = (int32_t)lrint(ldexp(diffuse->rate, DIFFUSE_RATE_SHIFT));
    if (rate == 0 || diffuse->hold == 0)
        return true;
    Op *op = planner_begin(planner, OP_DIFFUSE);
    op->diffuse = (DiffuseOp){.steps = diffuse->steps, .rate = rate, .hold = diffuse->hold};
    return planner_add(planner);
}

const Stage stage_diffuse = {
    .name = "diffuse",
    .summary = "let brightness spread like heat",
    .description = "Solves the heat equation by Jacobi steps: each sample c becomes c + RATE * (up "
                   "+ down + left + right - 4c), with 20 bits of fraction kept between steps. No "
                   "heat crosses the border. Alpha stays.",
    .example = "diffuse:40,hold=230",
    .synonyms = "heat jacobi glow",
    STAGE_PARAMS(diffuse_params, DiffuseArgs),
    .plan = plan_diffuse,
};
