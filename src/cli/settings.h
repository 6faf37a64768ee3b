/* Turns the options into what each part of the program takes. */
#pragma once

#include "cli/options.h"
#include "sched/sched.h"

PipelineParams settings_for_pipeline(const Options *options);
/* Leaves `has_source` and `also_read`, which come from the pipeline. */
FileListParams settings_for_files(const Options *options);
Variant settings_for_variant(const Options *options, Pipeline *pipeline);
/* Leaves the pipeline, the files, the record and the reporter. */
RunParams settings_for_run(const Options *options);
/* Needs `run->pipeline`. */
RecordParams settings_for_record(const Options *options, const RunParams *run);
