/* Finds what is wrong with a command as a whole, and says what was probably meant. */
#pragma once

#include "cli/options.h"
#include "codec/formats.h"
#include "files/listing/file_list.h"
#include "pipeline/pipeline.h"

/* Puts `copy` before the operands if the first of them is an input, and none is a pipeline. */
void usage_imply_copy(Options *options);

/* Refuses options that cannot go together. */
bool usage_check_options(const Options *options, Error *err);
/* Refuses inputs and outputs that are missing, or that do not suit the pipeline or the streams. */
bool usage_check_files(const Options *options, const Pipeline *pipeline, Error *err);
/* Refuses --lossless where no output can heed it, since they would be lossy after all. */
bool usage_check_lossless(const Options *options, const FileList *files, Error *err);
/* --labels allows no lossy output. */
bool usage_check_labels(const Options *options, const FileList *files, Error *err);

/* `only` is the format of a run's only output, or NULL. */
void usage_warn_of_idle_options(const Options *options, const ImageFormat *only);

/* Shows why the first operand is no pipeline. */
void usage_explain_pipeline(const Options *options, const Diagnostic *diagnostic);
