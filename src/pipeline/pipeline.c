#include "pipeline/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "pipeline/parser.h"
#include "planner/to_srgb.h"
#include "stages/params.h"

/* Enough for the plans and weights of over a thousand shapes of ordinary pictures. */
enum { CACHE_BYTES = 32 << 20 };
/* Pipelines beyond this many in a run get no more memory in all. */
enum { FULL_CACHES = 4 };

struct Pipeline {
    PipelineParams params;
    CallList list;
    Ingredients ingredients;
    Cache *cache;
};

/* A PlanInput without padding, and without the differences that change no plan. */
typedef struct {
    Key space, palette;
    Shape stored;
    int orientation;
    short luma, may_reduce;
    short drop_alpha, label_depth;
    Findings findings; /* the key ends after those that there are */
} PlanKey;

static bool load(Pipeline *pipeline, const Source *source, Diagnostic *diagnostic)
{
    Error *err = &diagnostic->error;
    if (source->path && !ingredients_add_file(&pipeline->ingredients, strdup(source->path), err))
        return false;
    size_t share = (size_t)CACHE_BYTES * FULL_CACHES / ((size_t)pipeline->params.siblings + 1);
    pipeline->cache = cache_create(min_size(CACHE_BYTES, share), err);
    Setup setup = {.params = &pipeline->params,
                   .cache = pipeline->cache,
                   .pipeline_path = source->path,
                   .ingredients = &pipeline->ingredients};
    return pipeline->cache && parse_calls(source, &setup, &pipeline->list, diagnostic);
}

Pipeline *pipeline_parse(const char *text, const PipelineParams *params, Diagnostic *diagnostic)
{
    *diagnostic = (Diagnostic){0};
    Pipeline *pipeline = allocate_zeroed(sizeof *pipeline, &diagnostic->error);
    if (!pipeline)
        return NULL;
    pipeline->params = *params;
    Source source;
    bool loaded = source_load(&source, text, params->bindings, &diagnostic->error) &&
                  load(pipeline, &source, diagnostic);
    source_free(&source);
    if (loaded)
        return pipeline;
    pipeline_free(pipeline);
    return NULL;
}

void pipeline_free(Pipeline *pipeline)
{
    if (!pipeline)
        return;
    cache_destroy(pipeline->cache);
    call_list_free(&pipeline->list);
    ingredients_free(&pipeline->ingredients);
    free(pipeline);
}

bool pipeline_has_source(const Pipeline *pipeline)
{
    return pipeline->list.calls[0].stage->is_source;
}

bool pipeline_is_copy(const Pipeline *pipeline)
{
    for (int i = 0; i < pipeline->list.count; i++)
        if (pipeline->list.calls[i].stage != &stage_copy)
            return false;
    return true;
}

static bool add_painted(const Call *call, Palette *painted)
{
    for (int i = 0; i < call->stage->param_count; i++) {
        const Param *param = &call->stage->params[i];
        if (param->type == &param_colour &&
            !palette_admit(painted, (const uint8_t *)call->args + param->at, MAX_COLOURS))
            return false;
    }
    return true;
}

bool pipeline_takes_indices(const Pipeline *pipeline, Palette *painted)
{
    for (int i = 0; i < pipeline->list.count; i++) {
        const Call *call = &pipeline->list.calls[i];
        if (!call_only_moves_pixels(call) &&
            !(call->stage->takes_indices && add_painted(call, painted)))
            return false;
    }
    return true;
}

static bool draws(const Stage *stage)
{
    for (int i = 0; i < stage->param_count; i++)
        if (stage->params[i].type == &param_colour)
            return true;
    return stage->draws;
}

bool pipeline_needs_colour_space(const Pipeline *pipeline)
{
    if (pipeline->params.labels)
        return false;
    for (int i = 0; i < pipeline->list.count; i++)
        if (draws(pipeline->list.calls[i].stage))
            return true;
    return pipeline->params.to_srgb;
}

const char *pipeline_file(const Pipeline *pipeline, int index)
{
    return index < pipeline->ingredients.file_count ? pipeline->ingredients.files[index] : NULL;
}

uint64_t pipeline_fingerprint(const Pipeline *pipeline)
{
    return pipeline->ingredients.fingerprint;
}

/* The index of the first stage that is more than a check. The shortcuts depend on that one. */
static int first_to_act(const CallList *list)
{
    int first = 0;
    while (first + 1 < list->count && list->calls[first].stage == &stage_require)
        first++;
    return first;
}

static PlanKey plan_key(const Pipeline *pipeline, const PlanInput *input)
{
    bool is_whole = !pipeline_awaits_analysis(pipeline, &input->findings);
    PlanKey key = {.drop_alpha = is_whole && input->drop_alpha, .findings = input->findings};
    if (pipeline_has_source(pipeline))
        return key;
    bool shortcuts = !pipeline->params.exact;
    key.space = input->space.key;
    if (input->palette)
        key.palette = key_of_bytes(
            (Bytes){(const uint8_t *)input->palette->colours, (size_t)input->palette->count * 4});
    key.stored = input->shape;
    key.label_depth = (short)input->label_depth;
    key.orientation = input->orientation;
    key.may_reduce = shortcuts && input->can_reduce;
    /* Colours that have to be converted are needed in full. */
    bool converts = pipeline->params.to_srgb && !space_is_srgb(&input->space);
    key.luma = shortcuts && input->has_luma && !converts &&
               pipeline->list.calls[first_to_act(&pipeline->list)].stage == &stage_gray;
    return key;
}

static size_t key_size(const PlanKey *key)
{
    return offsetof(PlanKey, findings.list) + (size_t)key->findings.count * sizeof(Finding);
}

/* A job that had to wait reads its file again, but keeps its findings. */
static bool take_finding(Planner *planner, const Finding *finding)
{
    planner->finding = finding;
    Shape seen = finding->picture;
    if (planner->palette)
        seen.channels = 1;
    return shape_equal(seen, planner->shape) ||
           error_set(planner->err, ERR_INPUT, "the picture changed while it was being read");
}

static bool plan_stages(const Pipeline *pipeline, const PlanKey *key, Planner *planner)
{
    static const Colour white = {255, 255, 255, 255};

    const CallList *list = &pipeline->list;
    if (!planner_upright(planner, key->orientation) ||
        (pipeline->params.to_srgb && !planner_to_srgb(planner)))
        return false;
    planner->may_reduce = key->may_reduce;
    for (int i = 0, found = 0; i < list->count; i++) {
        const Call *call = &list->calls[i];
        planner->stage = i + 1;
        if (call->stage->analyse && found == key->findings.count)
            return !planner->palette || planner_expand_palette(planner);
        if (call->stage->analyse && !take_finding(planner, &key->findings.list[found++]))
            return false;
        if (!call->stage->plan(call->args, planner))
            return false;
        /* Only the first stage after any `gray` or `require` may start from a reduced picture. */
        planner->may_reduce &= call->stage == &stage_gray || call->stage == &stage_require;
    }
    planner->stage = list->count + 1;
    return !key->drop_alpha || planner_flatten(planner, white);
}

static const Plan *find_or_make_plan(Pipeline *pipeline, const PlanInput *input, Error *err)
{
    PlanKey key = plan_key(pipeline, input);
    CacheKey cache_key = {.owner = pipeline, .data = &key, .size = key_size(&key)};
    const Plan *plan = cache_find(pipeline->cache, cache_key);
    if (plan)
        return plan;

    const CallList *list = &pipeline->list;
    Planner planner = {.shape = key.stored,
                       .space = input->space,
                       .label_depth = key.label_depth,
                       .palette = input->palette,
                       .defers_past = pipeline->params.exact ? 0 : first_to_act(list) + 1,
                       .err = err,
                       .cache = pipeline->cache,
                       .max_pixels = pipeline->params.max_pixels};
    if (key.luma)
        planner.shape.channels = 1;
    if (plan_stages(pipeline, &key, &planner))
        plan = planner_finish(&planner, key.stored, key.luma, cache_key);
    if (!plan && planner.stage >= 1 && planner.stage <= list->count)
        error_prefix(err, "stage %d (%s)", planner.stage,
                     list->calls[planner.stage - 1].stage->name);
    planner_free(&planner);
    return plan;
}

/* Alpha is dropped only from a result that has it, so that formats otherwise get the same plan. */
const Plan *pipeline_plan(Pipeline *pipeline, const PlanInput *input, Error *err)
{
    PlanInput keeping_alpha = *input;
    keeping_alpha.drop_alpha = false;
    const Plan *plan = find_or_make_plan(pipeline, &keeping_alpha, err);
    if (!plan || !input->drop_alpha || !has_alpha(plan->result.channels))
        return plan;
    plan_release(plan);
    return find_or_make_plan(pipeline, input, err);
}

bool pipeline_awaits_analysis(const Pipeline *pipeline, const Findings *findings)
{
    return findings->count < pipeline->list.analyser_count;
}

static const Call *next_analyser(const Pipeline *pipeline, const Findings *findings)
{
    return &pipeline->list.calls[pipeline->list.analysers[findings->count]];
}

bool pipeline_analyse(const Pipeline *pipeline, const Image *picture, Findings *findings,
                      Error *err)
{
    const Call *call = next_analyser(pipeline, findings);
    Finding *finding = &findings->list[findings->count++];
    *finding = (Finding){.picture = picture->shape};
    return call->stage->analyse(call->args, picture, finding, err);
}

uint64_t pipeline_next_question(const Pipeline *pipeline, const Findings *findings)
{
    return next_analyser(pipeline, findings)->fingerprint;
}
