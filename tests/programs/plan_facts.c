/* Prints, as JSON, what a plan says of itself for a JPEG with these facts in its header.
 *
 *     plan_facts PIPELINE WIDTH HEIGHT CHANNELS ORIENTATION */
#include <stdio.h>
#include <stdlib.h>

#include "pipeline/pipeline.h"

enum { ARG_PIPELINE = 1, ARG_WIDTH, ARG_HEIGHT, ARG_CHANNELS, ARG_ORIENTATION, ARG_END };

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Outputs share their filtering only if they get the very same plan. */
static bool serves_jpeg(Pipeline *pipeline, PlanInput input, const Plan *plan)
{
    input.drop_alpha = true;
    const Plan *opaque = pipeline_plan(pipeline, &input, &(Error){0});
    const bool is_same = opaque == plan;
    plan_release(opaque);
    return is_same;
}

static void print_facts(Pipeline *pipeline, const PlanInput *input, const Plan *plan)
{
    const Transform map = plan->transform;
    printf("{\"transform\": [%.17g, %.17g, %.17g, %.17g, %.17g, %.17g], ", map.a, map.b, map.c,
           map.d, map.e, map.f);
    printf("\"serves_jpeg\": %d, ", serves_jpeg(pipeline, *input, plan));
    printf("\"keeps_pixels\": %d, \"is_copy\": %d}\n", plan->keeps_pixels,
           pipeline_is_copy(pipeline));
}

int main(int argc, char **argv)
{
    if (argc != ARG_END)
        return 2;
    const PipelineParams params = {.max_pixels = UINT64_MAX};
    const PlanInput input = {
        .shape = {number(argv[ARG_WIDTH]), number(argv[ARG_HEIGHT]), number(argv[ARG_CHANNELS])},
        .orientation = number(argv[ARG_ORIENTATION]),
        .has_luma = true,
        .can_reduce = true};
    Diagnostic diagnostic;
    Pipeline *pipeline = pipeline_parse(argv[ARG_PIPELINE], &params, &diagnostic);
    const Plan *plan = pipeline ? pipeline_plan(pipeline, &input, &diagnostic.error) : NULL;
    const bool planned = plan != NULL;
    if (planned)
        print_facts(pipeline, &input, plan);
    plan_release(plan);
    pipeline_free(pipeline);
    return !planned;
}
