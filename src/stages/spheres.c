#include "planner/planner.h"
#include "stages/params.h"
#include "stages/scene.h"

typedef struct {
    Size size;
    int count, seed;
    Scene scene;
} SpheresArgs;

static const Param spheres_params[] = {
    {.name = "size",
     .placeholder = "WxH",
     .type = &param_size,
     .at = offsetof(SpheresArgs, size),
     .required = true,
     .help = "the picture's size"},
    {.name = "count",
     .placeholder = "COUNT",
     .type = &param_integer,
     .at = offsetof(SpheresArgs, count),
     .min = 1,
     .max = MAX_SPHERES,
     .fallback = "16",
     .help = "how many spheres"},
    {.name = "seed",
     .placeholder = "SEED",
     .type = &param_integer,
     .at = offsetof(SpheresArgs, seed),
     .min = 0,
     .max = INT32_MAX,
     .fallback = "1",
     .help = "chooses their places and colours"},
};

static bool prepare_spheres(void *args, Setup *setup, Error *err)
{
    (void)setup;
    (void)err;
    SpheresArgs *spheres = args;
    scene_arrange(&spheres->scene, spheres->count, (uint32_t)spheres->seed);
    return true;
}

static bool plan_spheres(const void *args, Planner *planner)
{
    const SpheresArgs *spheres = args;
    Op *op = planner_begin(planner, OP_SPHERES);
    op->out = (Shape){spheres->size.width, spheres->size.height, 3};
    op->spheres.scene = &spheres->scene;
    return planner_add(planner);
}

const Stage stage_spheres = {
    .name = "spheres",
    .summary = "ray-trace a test picture",
    .description = "Draws glossy spheres on a tiled floor, in fixed point, so that the picture is "
                   "the same on every machine. It stands first, and the run takes no input.",
    .example = "spheres:640x420,40,7",
    .synonyms = "raytrace render testsrc",
    STAGE_PARAMS(spheres_params, SpheresArgs),
    .is_source = true,
    .prepare = prepare_spheres,
    .plan = plan_spheres,
};
