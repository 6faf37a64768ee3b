/* The input is a pipeline. It is parsed as a file in a scratch directory that holds logo.png, and
 * as an argument unless it could name a file. What parses is planned for a few pictures and run. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cpu/cpu.h"
#include "pipeline/pipeline.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const uint8_t logo[] = {
    0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0x00, 0x00, 0x00, 0x0d, 0x49, 0x48, 0x44,
    0x52, 0x00, 0x00, 0x00, 0x02, 0x00, 0x00, 0x00, 0x01, 0x08, 0x06, 0x00, 0x00, 0x00, 0xf4,
    0x22, 0x7f, 0x8a, 0x00, 0x00, 0x00, 0x11, 0x49, 0x44, 0x41, 0x54, 0x78, 0x9c, 0x63, 0xf8,
    0xcf, 0xc0, 0xd0, 0xc0, 0xc0, 0xf0, 0xff, 0x3f, 0x00, 0x0d, 0x7e, 0x03, 0x7e, 0xea, 0x1e,
    0x17, 0x21, 0x00, 0x00, 0x00, 0x00, 0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82};

static const PlanInput inputs[] = {
    {.shape = {1, 1, 2}, .orientation = 1, .drop_alpha = true},
    {.shape = {13, 7, 4}, .orientation = 3},
    {.shape = {131, 203, 3}, .orientation = 6, .has_luma = true, .can_reduce = true},
};

static const double max_seconds_to_run = 0.0002;

static char scratch[] = "/tmp/imgkiln-fuzz-XXXXXX";
static char *recipe_argument; /* @PATH */
static char *logo_path;

static void write_file(const char *path, const uint8_t *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void remove_scratch(void)
{
    unlink(recipe_argument + 1);
    unlink(logo_path);
    rmdir(scratch);
}

static void make_scratch(void)
{
    require(mkdtemp(scratch));
    require(asprintf(&recipe_argument, "@%s/recipe", scratch) > 0);
    require(asprintf(&logo_path, "%s/logo.png", scratch) > 0);
    require(atexit(remove_scratch) == 0);
    write_file(logo_path, logo, sizeof logo);
}

static void check_axis(ResampleAxis axis, int inputs_count, int outputs_count)
{
    require(axis.taps > 0 || inputs_count == outputs_count);
    for (int i = 0; axis.taps > 0 && i < outputs_count; i++)
        require(axis.first[i] >= (i ? axis.first[i - 1] : 0) &&
                axis.first[i] + axis.taps <= inputs_count);
}

/* What the back ends rely on. */
static void check_plan(const Plan *plan, const PlanInput *input)
{
    Rect region = plan->decode.region;
    require(region.x >= 0 && region.y >= 0);
    require(region.x + region.width <= ceil_div(input->shape.width, plan->decode.reduction));
    require(region.y + region.height <= ceil_div(input->shape.height, plan->decode.reduction));
    Shape shape = plan->decoded;
    for (int i = 0; i < plan->op_count; i++) {
        const Op *op = &plan->ops[i];
        require(shape_equal(op->in, shape) && op->out.width > 0 && op->out.height > 0);
        require(i == 0 || op->stage >= plan->ops[i - 1].stage);
        if (op->kind == OP_RESAMPLE) {
            check_axis(op->resample.x, shape.width, op->out.width);
            check_axis(op->resample.y, shape.height, op->out.height);
        }
        shape = op->out;
    }
    require(shape_equal(shape, plan->result));
}

static bool fill_rows(void *context, const Image *rows, Error *err)
{
    (void)context;
    (void)err;
    for (int y = 0; y < rows->shape.height; y++)
        memset(image_row(rows, y), y % 2 ? 255 : y, (size_t)shape_row_bytes(rows->shape));
    return true;
}

static bool keep_rows(void *context, const Image *rows, Error *err)
{
    (void)err;
    Image *rest = context;
    for (int y = 0; y < rows->shape.height; y++)
        memcpy(image_row(rest, y), image_row(rows, y), rest->stride);
    *rest = image_band(rest, rows->shape.height, rest->shape.height - rows->shape.height);
    return true;
}

/* Says whether a stage has looked at the result, so that there is more to plan. */
static bool run_and_analyse(Pipeline *pipeline, const Plan *plan, Findings *findings)
{
    Error err;
    size_t stride = (size_t)shape_row_bytes(plan->result);
    Image result = {malloc(stride * (size_t)plan->result.height), stride, plan->result};
    Image rest = result;
    CpuLane *lane = cpu_lane_create(NULL, &err);
    require(result.pixels && lane);
    require(cpu_run(lane, plan, (RowStream){fill_rows, NULL}, (RowStream){keep_rows, &rest}, NULL,
                    &err));
    cpu_lane_destroy(lane);
    bool analyses = pipeline_awaits_analysis(pipeline, findings);
    require(!analyses || pipeline_analyse(pipeline, &result, findings, &err));
    free(result.pixels);
    return analyses;
}

static void plan_and_run(Pipeline *pipeline, PlanInput input)
{
    for (bool goes_on = true; goes_on;) {
        Error err;
        const Plan *plan = pipeline_plan(pipeline, &input, &err);
        require(plan || err.kind == ERR_INPUT || err.kind == ERR_REJECTED);
        if (!plan)
            return;
        check_plan(plan, &input);
        require(!input.drop_alpha || !has_alpha(plan->result.channels) ||
                pipeline_awaits_analysis(pipeline, &input.findings));
        goes_on = plan->cpu_seconds < max_seconds_to_run &&
                  run_and_analyse(pipeline, plan, &input.findings);
        plan_release(plan);
    }
}

static void try_pipeline(const char *argument)
{
    PipelineParams params = {.max_pixels = 1 << 16};
    Diagnostic diagnostic;
    Pipeline *pipeline = pipeline_parse(argument, &params, &diagnostic);
    if (!pipeline) {
        require(diagnostic.error.kind == ERR_USAGE && diagnostic.error.message[0]);
        require(diagnostic.at + diagnostic.span <= strlen(diagnostic.line));
        return;
    }
    for (size_t i = 0; i < COUNT(inputs); i++)
        plan_and_run(pipeline, inputs[i]);
    pipeline_free(pipeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (memchr(data, '/', size))
        return 0; /* it could name a file elsewhere */
    if (!recipe_argument)
        make_scratch();
    write_file(recipe_argument + 1, data, size);
    try_pipeline(recipe_argument);

    char *text = strndup((const char *)data, size);
    require(text);
    if (text[0] != '@' && !strcasestr(text, "overlay"))
        try_pipeline(text);
    free(text);
    return 0;
}
