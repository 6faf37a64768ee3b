/* Tells the pipeline from the inputs, and says what was probably meant where one is missing or
 * out of place. */
#pragma once

#include "cli/options.h"
#include "pipeline/pipeline.h"

/* Puts `copy` before the operands if the first of them is an input, and none is a pipeline. */
void operands_imply_copy(Options *options);

/* Refuses inputs and outputs that are missing, or that do not suit the pipeline or the streams. */
bool operands_check(const Options *options, const Pipeline *pipeline, Error *err);

/* Shows why the first operand is no pipeline. */
void operands_explain_pipeline(const Options *options, const Diagnostic *diagnostic);
