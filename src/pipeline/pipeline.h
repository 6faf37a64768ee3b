/* A pipeline is the user's list of stages. It is parsed once for a run, and then gives a plan for
 * each kind of input. */
#pragma once

#include "codec/colour/space.h"
#include "codec/palette/indexed.h"
#include "pipeline/diagnostic.h"
#include "planner/plan.h"
#include "stages/finding.h"
#include "stages/pipeline_params.h"

BEGIN_C_API

/* Any thread may plan with it. */
typedef struct Pipeline Pipeline;

/* `text` is the pipeline itself or @FILE. Loads the files that stages name. */
Pipeline *pipeline_parse(const char *text, const PipelineParams *params, Diagnostic *diagnostic);
void pipeline_free(Pipeline *pipeline); /* accepts NULL */

/* Whether the first stage makes its own picture, so that there is no input. */
bool pipeline_has_source(const Pipeline *pipeline);
/* Whether it has no stage but `copy`, which asks for the picture to be written again. */
bool pipeline_is_copy(const Pipeline *pipeline);
/* Whether its stages can work on a palette's indices. Adds the colours that they paint. */
bool pipeline_takes_indices(const Pipeline *pipeline, Palette *painted);
/* Whether its plans depend on the colour space. If not, that need not be found. */
bool pipeline_needs_colour_space(const Pipeline *pipeline);
/* The files that it read, its own included. NULL after the last. */
const char *pipeline_file(const Pipeline *pipeline, int index);
/* A hash of the stages, their values and the pictures they loaded, but not of their spelling. */
uint64_t pipeline_fingerprint(const Pipeline *pipeline);

/* All that a plan depends on. With a source stage, only `drop_alpha` and `findings` count. */
typedef struct {
    Shape shape;     /* as stored */
    int orientation; /* EXIF's 1 to 8, to be undone first */
    bool has_luma, can_reduce;
    int label_depth;        /* as the Planner's */
    const Palette *palette; /* likewise */
    bool drop_alpha;        /* the output cannot hold alpha: flatten it on white */
    ColourSpace space;
    Findings findings;
} PlanInput;

/* Plans come from a bounded cache, and last until plan_release. While the pipeline awaits an
 * analysis, the plan ends before the stage that is to make it. */
const Plan *pipeline_plan(Pipeline *pipeline, const PlanInput *input, Error *err);

/* Whether a stage that looks at pixels has yet to add to the findings. The next two need that. */
bool pipeline_awaits_analysis(const Pipeline *pipeline, const Findings *findings);
/* Shows that stage the result of the plan so far, and appends what it finds. */
bool pipeline_analyse(const Pipeline *pipeline, const Image *picture, Findings *findings,
                      Error *err);
/* A hash that is equal for pipelines whose next analysis of one picture would find the same. */
uint64_t pipeline_next_question(const Pipeline *pipeline, const Findings *findings);

END_C_API
