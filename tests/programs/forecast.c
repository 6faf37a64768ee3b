/* Plays a run of COUNT copies of FILE to the forecast, without doing them or reading a clock. One
 * in EVERY is not skipped, and takes SLOWDOWN times its estimate. Prints the number of the file at
 * which the GPU would start, or 0. */
#include <stdio.h>
#include <stdlib.h>

#include "codec/codec.h"
#include "files/input.h"
#include "pipeline/pipeline.h"
#include "sched/forecast.h"

enum { ARG_FILE = 1, ARG_PIPELINE, ARG_COUNT, ARG_WORKERS, ARG_EVERY, ARG_SLOWDOWN, ARG_END };

static const ReadOptions read_options = {.max_pixels = UINT64_MAX};

static bool plan_and_estimate(Pipeline *pipeline, const Probe *probe, Cost *cost, Error *err)
{
    PlanInput input = {.shape = probe->shape,
                       .orientation = 1,
                       .has_luma = probe->has_luma,
                       .can_reduce = probe->can_reduce};
    const Plan *plan = pipeline_plan(pipeline, &input, err);
    if (!plan)
        return false;
    *cost = cost_of_file(probe);
    cost_add_decoding(cost, probe, plan->decoded, decode_describe(probe).kind != CODED_NONE);
    cost_add_ops(cost, plan);
    Target target = {.format = probe->format, .options = &(WriteOptions){0}, .shape = plan->result};
    cost_add_encoding(cost, &target, probe->format == &format_jpeg);
    plan_release(plan);
    return true;
}

static bool estimate(const char *path, Pipeline *pipeline, Cost *cost, Error *err)
{
    Buffer contents = {0};
    bool exists = false;
    Probe probe;
    Warnings warnings = {0};
    Codec *codec = codec_create(&read_options, err);
    bool ok = codec && input_read_existing(path, &contents, &exists, err) &&
              codec_probe(codec, buffer_bytes(&contents), &probe, &warnings, err) &&
              plan_and_estimate(pipeline, &probe, cost, err);
    codec_destroy(codec);
    buffer_free(&contents);
    return ok;
}

static size_t play(const Cost *cost, char **argv)
{
    size_t count = strtoul(argv[ARG_COUNT], NULL, 10);
    size_t every = strtoul(argv[ARG_EVERY], NULL, 10);
    double slowdown = strtod(argv[ARG_SLOWDOWN], NULL);
    Forecast forecast = FORECAST_OF((int)strtol(argv[ARG_WORKERS], NULL, 10));
    for (size_t claimed = every; claimed <= count; claimed += every) {
        if (forecast_add(&forecast, cost, claimed, count - claimed))
            return claimed;
        forecast_correct(&forecast, cost->movable, cost->movable * slowdown);
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != ARG_END) {
        fputs("usage: forecast FILE PIPELINE COUNT WORKERS EVERY SLOWDOWN\n", stderr);
        return 2;
    }
    Diagnostic diagnostic = {0};
    PipelineParams params = {.max_pixels = UINT64_MAX};
    Pipeline *pipeline = pipeline_parse(argv[ARG_PIPELINE], &params, &diagnostic);
    Cost cost;
    bool ok = pipeline && estimate(argv[ARG_FILE], pipeline, &cost, &diagnostic.error);
    pipeline_free(pipeline);
    if (!ok) {
        fprintf(stderr, "%s\n", diagnostic.error.message);
        return 1;
    }
    printf("%zu\n", play(&cost, argv));
    return 0;
}
