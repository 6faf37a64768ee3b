#include "sched/job.h"

#include <string.h>

static bool can_skip(const RunParams *params, const FileEntry *entry, Warnings *warnings)
{
    if (entry->listing_errno != 0 || strcmp(entry->output, "-") == 0)
        return false;
    return (params->output.no_clobber && output_exists(entry->output, warnings)) ||
           (params->record && record_is_current(params->record, entry));
}

static bool open_input(Worker *worker, Job *job, Error *err)
{
    if (!job->entry.input)
        return true;
    /* A pipe's bytes are held twice: as they came, and where they are loaded. */
    const Budget *budget = &worker->run->budget;
    Phase phase = phase_begin(worker, "open", &worker->stats.read);
    job->is_open = input_open(&job->input, &job->entry, budget->limit / 2, err);
    phase_end(phase);
    if (!job->is_open)
        return false;
    job->input_status = job->input.status;
    job->size = job->input.size;
    job->peak.bytes[FOR_FILE] = size_add(job->size, job->input.streamed.size);
    return budget_allows(budget, job->peak.bytes[FOR_FILE], err);
}

bool job_start(Worker *worker, Job *job, size_t index)
{
    /* A job is some kilobytes, most of which are never used, so it is not cleared whole. */
    job->index = index;
    job->report = (FileReport){.warnings = &job->warnings};
    job->is_open = false;
    job->size = 0;
    job->plan = NULL;
    job->peak = (Footprint){0};
    job->warnings.count = job->output_warnings.count = 0;

    const RunParams *params = worker->run->params;
    Error err;
    bool named = file_list_entry(params->files, index, &job->entry, &err);
    job->report.input = job->entry.input;
    job->report.output = named ? job->entry.output : NULL;
    if (named && can_skip(params, &job->entry, &job->warnings)) {
        job_finish(worker, job, FILE_SKIPPED);
        return false;
    }
    if (!named || !open_input(worker, job, &err)) {
        job_fail(worker, job, &err);
        return false;
    }
    return true;
}

static bool read_and_probe(Worker *worker, Job *job, uint8_t *to, Error *err)
{
    Phase phase = phase_begin(worker, "read", &worker->stats.read);
    bool ok = input_read(&job->input, to, err);
    phase_end(phase);
    if (!ok)
        return false;

    phase = phase_begin(worker, "probe", &worker->stats.probe);
    ok = codec_probe(worker->codec, (Bytes){to, job->size}, &job->probe, &job->warnings, err);
    phase_end(phase);
    if (!ok)
        return false;
    job->report.source = job->probe.shape;
    job->report.orientation = job->probe.orientation;

    const RunParams *params = worker->run->params;
    if (params->output.in_place && job->probe.loss && !params->force) {
        job->warnings.count = 0; /* they tell of a loss that now does not happen */
        return error_set(err, ERR_INPUT, "replacing it would lose its %s; --force allows that",
                         job->probe.loss);
    }
    return true;
}

static const ImageFormat *output_format(const Job *job)
{
    if (job->entry.format)
        return job->entry.format;
    return job->entry.input ? job->probe.format : format_for_generated();
}

static bool make_plan(Worker *worker, Job *job, Error *err)
{
    const RunParams *params = worker->run->params;
    const Probe *probe = &job->probe;
    const ImageFormat *format = output_format(job);
    bool upright = params->read.ignore_orientation || !job->entry.input;
    PlanInput input = {.shape = probe->shape,
                       .orientation = upright ? 1 : probe->orientation,
                       .has_luma = probe->has_luma,
                       .can_reduce = probe->can_reduce,
                       .drop_alpha = !format->holds_alpha};
    Phase phase = phase_begin(worker, "plan", &worker->stats.plan);
    job->plan = pipeline_plan(params->pipeline, &input, err);
    phase_end(phase);
    if (!job->plan)
        return false;
    job->target = (Target){.format = format,
                           .options = &params->write,
                           .shape = job->plan->result,
                           .transform = job->plan->transform,
                           .refuses_loss = params->output.in_place && !params->force,
                           .source = probe,
                           .warnings = &job->output_warnings};
    return true;
}

/* The CPU's needs decide whether a file fits, wherever it runs, so that its fate is the same. */
static bool measure(Worker *worker, Job *job, Error *err)
{
    size_t encoder = encode_memory(&job->target);
    if (worker->run->params->mode == MODE_CHECK)
        encoder = size_mul(encoder, 2); /* for the output that is there */
    size_t *peak = job->peak.bytes;
    if (job->probe.format)
        peak[FOR_DECODER + format_index(job->probe.format)] = job->probe.decode_memory;
    peak[FOR_OPS] = cpu_plan_memory(job->plan);
    peak[FOR_ENCODER + format_index(job->target.format)] = encoder;
    job->decodes_on_gpu = job->probe.has_scan && !job->probe.converts_colour;
    job->codes_on_gpu = encode_describe(&job->target).kind != ENCODING_NONE;
    job->cost = cost_estimate(&job->probe, job->plan, job->codes_on_gpu);
    return budget_allows(&worker->run->budget, footprint_total(job->peak), err);
}

bool job_load(Worker *worker, Job *job, uint8_t *to, Error *err)
{
    plan_release(job->plan);
    job->plan = NULL;
    job->loaded_at = to;
    job->warnings.count = job->output_warnings.count = 0;
    if (!job->entry.input)
        job->probe = (Probe){0};
    else if (!read_and_probe(worker, job, to, err))
        return false;
    return make_plan(worker, job, err) && measure(worker, job, err);
}

bool job_load_into_buffer(Worker *worker, Job *job, Error *err)
{
    return buffer_reset(&worker->contents, job->size, err) &&
           job_load(worker, job, worker->contents.data, err);
}

bool job_is_in_buffer(const Worker *worker, const Job *job)
{
    return job->plan && job->loaded_at == worker->contents.data;
}

void job_close_input(Job *job)
{
    if (job->is_open)
        input_close(&job->input);
    job->is_open = false;
}

void job_drop(Job *job)
{
    job_close_input(job);
    plan_release(job->plan);
    job->plan = NULL;
}

void job_finish(Worker *worker, Job *job, FileStatus status)
{
    Run *run = worker->run;
    if (status == FILE_FAILED && run->params->fail_fast)
        run_stop_at(run, job->index);
    job->report.status = status;
    job->report.plan = job->plan;
    const Reporter *reporter = &run->params->reporter;
    Error err;
    if (!reporter->file_done(reporter->context, &job->report, &err))
        run_abort(run, &err);
    job_drop(job);
}

void job_fail(Worker *worker, Job *job, const Error *err)
{
    if (err->kind == ERR_FATAL) {
        Error cause = *err;
        error_prefix(&cause, "stopped");
        run_abort(worker->run, &cause);
    }
    job->report.error = err->message;
    job_finish(worker, job, FILE_FAILED);
}
