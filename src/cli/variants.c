#include "cli/variants.h"

#include <stdlib.h>

#include "cli/settings.h"

static bool note_files_read(Variants *variants, Error *err)
{
    const char *file = NULL;
    for (int i = 0; i < variants->each.count; i++)
        for (int index = 0; (file = pipeline_file(variants->pipelines[i], index)); index++)
            if (!buffer_append(&variants->files_read, (const void *)&file, sizeof file, err))
                return false;
    return buffer_append(&variants->files_read, (const void *)&file, sizeof file, err);
}

static bool parse_pipelines(Variants *variants, const Options *options, Diagnostic *diagnostic)
{
    PipelineParams params = settings_for_pipeline(options);
    params.siblings = variants->each.count - 1;
    for (int i = 0; i < variants->each.count; i++) {
        params.bindings = &variants->each.combinations[i];
        variants->pipelines[i] = pipeline_parse(options->operands[0], &params, diagnostic);
        if (!variants->pipelines[i])
            return false;
        if (pipeline_has_source(variants->pipelines[i]) !=
            pipeline_has_source(variants->pipelines[0]))
            return error_set(
                &diagnostic->error, ERR_USAGE,
                "--each gives some pipelines that take an input, and some that do not");
    }
    return note_files_read(variants, &diagnostic->error);
}

bool variants_make(Variants *variants, const Options *options, Diagnostic *diagnostic)
{
    *variants = (Variants){0};
    *diagnostic = (Diagnostic){0};
    if (!each_parse(&variants->each, options, &diagnostic->error) ||
        !parse_pipelines(variants, options, diagnostic))
        return false;

    int formats = option_format_count(options);
    variants->count = variants->each.count * formats;
    variants->at = allocate_zeroed((size_t)variants->count * sizeof(Variant), &diagnostic->error);
    for (int i = 0; variants->at && i < variants->count; i++) {
        Pipeline *pipeline = variants->pipelines[i / formats];
        Naming naming = {.each = &variants->each.combinations[i / formats],
                         .format = option_format(options, i % formats)};
        variants->namings[i] = naming;
        variants->recipes[i] = settings_recipes(options, pipeline);
        variants->at[i] = settings_for_variant(options, pipeline);
        variants->at[i].each = naming.each;
    }
    return variants->at != NULL;
}

void variants_free(Variants *variants)
{
    for (int i = 0; i < variants->each.count; i++)
        pipeline_free(variants->pipelines[i]);
    each_free(&variants->each);
    buffer_free(&variants->files_read);
    free(variants->at);
}
