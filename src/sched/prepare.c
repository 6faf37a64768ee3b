#include "sched/prepare.h"

#include "sched/archive/member.h"
#include "sched/footprint.h"
#include "sched/measuring.h"
#include "sched/skip.h"

/* A job is some kilobytes, most of which are never used, so it is not cleared whole. */
static void clear(Job *job)
{
    job->pending_count = job->output_count;
    job->probe = (Probe){0};
    job->peak = (Footprint){0};
    job->avoids_lane = job->is_in_forecast = false;
    job->lane_pixels = job->lane_results = 0;
    job->warnings.count = 0;
}

static void start_output(Worker *worker, Job *job, int variant)
{
    const RunParams *params = worker->run->params;
    Output *output = &job->outputs[variant];
    output->variant = &params->variants[variant];
    output->is_pending = true;
    output->target.format = NULL;
    output->findings.count = 0;
    output->measures = (Measures){.asked = params->measures};
    output->warnings.count = 0;
    if (job->item.member) {
        member_entry(job->item.member, &output->entry);
        job->item.path = output->entry.input;
        return;
    }

    Error err;
    bool named = file_list_entry(params->files, job->item.index, variant, &output->entry, &err);
    job->item.path = output->entry.input;
    if (!named) {
        output->entry.output[0] = '\0';
        output_fail(worker, job, output, &err);
    } else {
        skip_if_done(worker, job, output);
    }
}

static bool open_item(Worker *worker, Job *job, Error *err)
{
    const Budget *budget = &worker->run->budget;
    Phase phase = phase_begin(worker, "open", &worker->stats.read);
    bool ok = item_open(&job->item, &job->outputs[0].entry, budget, err);
    phase_end(phase);
    job->peak.bytes[FOR_FILE] = item_memory(&job->item);
    return ok && budget_allows(budget, job->peak.bytes[FOR_FILE], err);
}

void job_start(Worker *worker, Job *job)
{
    clear(job);
    for (int i = 0; i < job->output_count; i++)
        start_output(worker, job, i);
    Error err;
    if (job->pending_count > 0 && job->item.path && !open_item(worker, job, &err))
        job_fail(worker, job, &err);
}

static bool read_and_probe(Worker *worker, Job *job, uint8_t *to, bool past_cache, Error *err)
{
    const Input *input = &job->item.input;
    Phase phase = phase_begin(worker, "read", &worker->stats.read);
    bool ok = past_cache ? input_read_past_cache(input, to, err) : input_read(input, to, err);
    phase_end(phase);
    if (!ok)
        return false;

    phase = phase_begin(worker, "probe", &worker->stats.probe);
    ok = codec_probe(worker->codec, (Bytes){to, input->size}, &job->probe, &job->warnings, err);
    phase_end(phase);
    if (!ok)
        job->probe = (Probe){0};
    return ok;
}

static const ImageFormat *format_of_output(const Job *job, const Output *output)
{
    if (output->entry.format)
        return output->entry.format;
    return job->item.path ? format_as_written(job->probe.format) : format_for_generated();
}

static bool can_write(const RunParams *params, const Job *job, const ImageFormat *format,
                      Error *err)
{
    if (params->output.in_place && format != job->probe.format)
        return error_set(err, ERR_INPUT, "%s cannot be written, so it cannot be replaced; use -o",
                         job->probe.format->name);
    return format_load(format, err);
}

static const Plan *find_plan(Worker *worker, const Job *job, const Output *output, Error *err)
{
    const Probe *probe = &job->probe;
    bool upright = worker->run->params->read.ignore_orientation || !job->item.path;
    bool has_palette = probe->stored.palette.count && !worker->run->params->read.keeps_samples;
    PlanInput input = {.shape = probe->shape,
                       .orientation = upright ? 1 : probe->orientation,
                       .has_luma = probe->has_luma,
                       .can_reduce = probe->can_reduce,
                       .label_depth = probe->stored.depth,
                       .palette = has_palette ? &probe->stored.palette : NULL,
                       .drop_alpha = !format_of_output(job, output)->holds_alpha,
                       .findings = output->findings};
    Pipeline *pipeline = output->variant->pipeline;
    if (pipeline_needs_colour_space(pipeline) &&
        !codec_colour_space(worker->codec, probe, &input.space, err))
        return NULL;
    return pipeline_plan(pipeline, &input, err);
}

bool output_plan(Worker *worker, Job *job, Output *output, Error *err)
{
    const RunParams *params = worker->run->params;
    const ImageFormat *format = format_of_output(job, output);
    if (!can_write(params, job, format, err))
        return false;
    Phase phase = phase_begin(worker, "plan", &worker->stats.plan);
    output->plan = find_plan(worker, job, output, err);
    phase_end(phase);
    if (!output->plan || !measuring_plan(worker->run, output, err))
        return false;
    output->route = (Route){0};
    output->target = (Target){.format = format,
                              .options = &output->variant->write[format_index(format)],
                              .shape = output->plan->result,
                              .transform = output->plan->transform,
                              .becomes_srgb = output->plan->becomes_srgb,
                              .source = &job->probe,
                              .refuses_loss = params->output.in_place && !params->force,
                              .warnings = &output->warnings};
    return output_awaits_analysis(output) || encode_keeps_samples(&output->target, err);
}

/* Coding a picture again loses a little of it, so in place that needs a reason. */
static bool may_stay_as_it_is(const Output *output)
{
    return output->variant->leaves_unchanged && output->plan->keeps_pixels;
}

/* A stage that has yet to see the picture, or a later page, may still give that reason. */
static bool is_best_left_alone(const Output *output)
{
    return may_stay_as_it_is(output) && !output_awaits_analysis(output) &&
           !output_keeps_pages(output);
}

bool output_check_loss(Worker *worker, Job *job, const Output *output, Error *err)
{
    if (!output->target.refuses_loss || output_awaits_analysis(output))
        return true;
    /* Lost metadata is found by the encoder, which a dry run never starts. */
    if (!job->probe.loss)
        return worker->run->params->mode != MODE_DRY_RUN ||
               encode_check_metadata(worker->codec, &output->target, err);
    job->warnings.count = 0; /* they tell of a loss that does not happen */
    return error_set(err, ERR_INPUT, "replacing it would lose its %s; --force allows that",
                     job->probe.loss);
}

void output_prepare(Worker *worker, Job *job, Output *output)
{
    output_forget_plans(output);
    Error err;
    bool is_planned = output_plan(worker, job, output, &err);
    if (is_planned && job->probe.page.count > 1 && !output_keeps_pages(output))
        warnings_add(&output->warnings, "only the first of its %d pages is used",
                     job->probe.page.count);
    if (is_planned && is_best_left_alone(output)) {
        job->warnings.count = 0;
        output_finish(worker, job, output,
                      (Verdict){.status = FILE_SKIPPED, .size.bytes = job->item.input.size});
    } else if (!is_planned ||
               (!may_stay_as_it_is(output) && !output_check_loss(worker, job, output, &err)) ||
               !output_fits_budget(worker->run, job, output, &err)) {
        output_fail(worker, job, output, &err);
    }
}

static void forget_plans(Job *job)
{
    job->warnings.count = 0;
    for (Output *output = job->outputs; output < job->outputs + job->output_count; output++) {
        output_forget_plans(output);
        output->warnings.count = 0;
    }
}

void job_load(Worker *worker, Job *job, uint8_t *to, bool past_cache)
{
    forget_plans(job);
    worker->kept.probe = NULL;
    Error err;
    if (job->item.path && !read_and_probe(worker, job, to, past_cache, &err)) {
        job_fail(worker, job, &err);
        return;
    }
    for (int i = 0; i < job->output_count; i++)
        if (job->outputs[i].is_pending)
            output_prepare(worker, job, &job->outputs[i]);
    job_find_peak(worker->run, job);
}
