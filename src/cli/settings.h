/* Turns the options into what each part of the program takes. */
#pragma once

#include "cli/options.h"
#include "sched/sched.h"

PipelineParams settings_for_pipeline(const Options *options);
/* Leaves `has_source`, `also_read` and the namings, which come from the variants. */
FileListParams settings_for_files(const Options *options);
/* For ReadOptions, once the pipeline is known. Some options need the colours themselves. */
void settings_keep_palette(const Options *options, const Pipeline *pipeline, ReadOptions *read);
Variant settings_for_variant(const Options *options, Pipeline *pipeline);
/* Leaves the variants, the files, the record and the reporter. */
RunParams settings_for_run(const Options *options);
Recipes settings_recipes(const Options *options, const Pipeline *pipeline);
/* Leaves the recipes. */
RecordParams settings_for_record(const Options *options, const RunParams *run);
