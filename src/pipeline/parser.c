#include "pipeline/parser.h"

#include <stdlib.h>
#include <string.h>

#include "core/hash.h"
#include "core/text.h"
#include "pipeline/scanner.h"

/* The text from `start` up to the stage's end, or to any of `stops`. */
static TextSpan rest_of_stage(const char *start, const char *stops)
{
    size_t length = 0;
    while (!ends_stage(start[length]) && !strchr(stops, start[length]))
        length++;
    return (TextSpan){start, trimmed_length(start, length)};
}

/* Says what is wrong with a stage's name, or with what stands in its place. */
static bool refuse_name(Setup *setup, TextSpan word, bool is_first, Error *err)
{
    TextSpan text = rest_of_stage(word.start, ":");
    int shown = shown_length(text.start, text.length);
    bool is_path = memchr(text.start, '/', text.length) || memchr(text.start, '.', text.length);
    setup->mistake = text;
    if (text.length == 0)
        return error_set(err, ERR_USAGE, "a stage is missing here");
    if (is_path && is_first && !setup->pipeline_path)
        return error_set(err, ERR_USAGE,
                         "'%.*s' is not a stage; the pipeline comes before the inputs, and "
                         "@FILE reads one from a file",
                         shown, text.start);
    if (word.length > 0 && strchr(" (=", word.start[word.length]))
        setup->mistake = word;
    stage_unknown(setup->mistake.start, setup->mistake.length, err);
    if (text.start[0] == '\'' || text.start[0] == '"')
        error_hint(err, "the quotes around a pipeline are only for the shell");
    return false;
}

/* Says what is wrong when a stage's name is followed by neither its values nor its end. */
static bool refuse_after_name(Setup *setup, const char *at, Error *err)
{
    const Stage *stage = setup->stage;
    setup->mistake = rest_of_stage(at, "");
    const char *next = skip_spaces(at + (*at == ',' || *at == ';'));
    TextSpan word = scan_word(&next);
    if (*at == '#')
        return error_set(err, ERR_USAGE, HINT_COMMENT);
    if (stage_named(word.start, word.length))
        return error_set(err, ERR_USAGE, HINT_BAR);
    if (stage->param_count == 0)
        return error_set(err, ERR_USAGE, "takes no values, so '|' or the end must follow");
    return error_set(err, ERR_USAGE, "values follow a colon, as in %s", stage->example);
}

/* Before `prepare` adds anything that is derived from them. */
static void hash_call(Ingredients *ingredients, const Call *call)
{
    const Stage *stage = call->stage;
    uint64_t hash = hash_bytes(stage->name, strlen(stage->name), ingredients->fingerprint);
    for (int i = 0; i < stage->param_count; i++) {
        const Param *param = &stage->params[i];
        hash = hash_bytes((const char *)call->args + param->at, param->type->size, hash);
    }
    ingredients->fingerprint = hash;
}

static bool check_for_labels(Setup *setup, const Call *call, Error *err)
{
    if (!setup->params->labels || call_only_moves_pixels(call))
        return true;
    error_set(err, ERR_USAGE, "--labels allows only stages that do nothing but move pixels");
    if (call->stage->only_moves_pixels)
        error_hint(err, "resizes have to use nearest, and turns be quarter turns");
    return false;
}

static bool parse_arguments(Setup *setup, const char **at, TextSpan name, Call *call, Error *err)
{
    scan_blanks(at);
    if (**at == ':') {
        ++*at;
        if (!parse_values(setup, at, call->args, err))
            return false;
    } else if (!ends_stage(**at)) {
        return refuse_after_name(setup, *at, err);
    }
    setup->mistake = rest_of_stage(name.start, "");
    if (!parse_defaults(setup, call->args, err))
        return false;
    hash_call(setup->ingredients, call);
    return (!call->stage->prepare || call->stage->prepare(call->args, setup, err)) &&
           check_for_labels(setup, call, err);
}

static bool parse_call(Setup *setup, const char **at, CallList *list, Error *err)
{
    TextSpan name = scan_word(at);
    const Stage *stage = **at == '/' || **at == '.' ? NULL : stage_named(name.start, name.length);
    memset(setup->values, 0, sizeof setup->values);
    setup->unkeyed_values = 0;
    setup->stage = NULL;
    setup->mistake = name;
    if (!stage)
        return refuse_name(setup, name, list->count == 0, err);
    if (list->count == MAX_STAGES)
        return error_set(err, ERR_USAGE, "more than the limit of %d stages", MAX_STAGES);

    Call *call = &list->calls[list->count];
    *call = (Call){.stage = stage, .args = allocate_zeroed(max_size(stage->args_size, 1), err)};
    if (!call->args)
        return false;
    list->count++;
    setup->stage = stage;
    if (stage->is_source && list->count > 1)
        return error_set(err, ERR_USAGE, "makes its own picture, so it must stand first");
    if (stage->analyse && list->analyser_count == MAX_FINDINGS)
        return error_set(err, ERR_USAGE, "more than the limit of %d stages that look at pixels",
                         MAX_FINDINGS);
    if (stage->analyse)
        list->analysers[list->analyser_count++] = list->count - 1;
    bool parsed = parse_arguments(setup, at, name, call, err);
    call->fingerprint = setup->ingredients->fingerprint;
    return parsed;
}

/* Line ends on either side of a bar belong to it. */
static bool parse_all(Setup *setup, const char *at, CallList *list, Error *err)
{
    while (parse_call(setup, &at, list, err)) {
        at = skip_spaces(at);
        if (*at == '\0')
            return true;
        if (*at == '|')
            at = *skip_spaces(at + 1) ? skip_spaces(at + 1) : at + 1;
    }
    return false;
}

bool parse_calls(const Source *source, Setup *setup, CallList *list, Diagnostic *diagnostic)
{
    Error *err = &diagnostic->error;
    const char *start = skip_spaces(source->text);
    if (*start == '\0') {
        error_set(err, ERR_USAGE, "the pipeline is empty; 'copy' converts without other changes");
        return source->path && error_prefix(err, "%s", source->path);
    }
    if (parse_all(setup, start, list, err))
        return true;
    if (err->kind != ERR_MEMORY)
        err->kind = ERR_USAGE;
    if (setup->stage) {
        error_prefix(err, "stage %d (%s)", list->count, setup->stage->name);
        stage_usage(setup->stage, diagnostic->usage);
    }
    source_point(source, setup->mistake, diagnostic);
    return false;
}

void call_list_free(CallList *list)
{
    for (int i = 0; i < list->count; i++) {
        const Call *call = &list->calls[i];
        if (call->stage->release)
            call->stage->release(call->args);
        free(call->args);
    }
    list->count = 0;
}
