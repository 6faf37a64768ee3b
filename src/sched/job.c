#include "sched/job.h"

#include "sched/archive/member.h"

void output_forget_plans(Output *output)
{
    plan_release(output->plan);
    plan_release(output->thumbnail_plan);
    output->plan = output->thumbnail_plan = NULL;
}

static void end_output(Job *job, Output *output)
{
    output_forget_plans(output);
    output->is_pending = false;
    if (--job->pending_count == 0)
        item_close(&job->item);
}

/* The input's warnings come first. `both` is filled only if the output has some of its own. */
static const Warnings *all_warnings(const Job *job, const Output *output, Warnings *both)
{
    if (output->warnings.count == 0)
        return &job->warnings;
    *both = job->warnings;
    for (int i = 0; i < output->warnings.count; i++)
        warnings_add(both, "%s", output->warnings.messages[i]);
    return both;
}

void output_finish(Worker *worker, Job *job, Output *output, Verdict verdict)
{
    if (output->plan && verdict.status != FILE_FAILED && verdict.status != FILE_REJECTED) {
        verdict.size.width = (uint32_t)output->plan->result.width;
        verdict.size.height = (uint32_t)output->plan->result.height;
    }
    Warnings both;
    FileReport report = {.input = job->item.path,
                         .output = output->entry.output,
                         .each = output->variant->each,
                         .format =
                             output->target.format ? output->target.format : output->entry.format,
                         .source_format = job->probe.format,
                         .measures = &output->measures,
                         .status = verdict.status,
                         .error = verdict.error,
                         .warnings = all_warnings(job, output, &both),
                         .plan = output->plan,
                         .route = output->plan ? &output->route : NULL,
                         .was_made = verdict.was_made,
                         .source = job->probe.shape,
                         .orientation = job->probe.orientation,
                         .size = verdict.size};
    if (job->item.member)
        member_finish(worker, job->item.member, &report);
    else
        run_report(worker->run, job->item.index, &report);
    end_output(job, output);
}

static bool has_older_file(const RunParams *params, const Output *output)
{
    return !params->output.in_place && !params->archives &&
           output_exists(output->entry.output, &(Warnings){0});
}

void output_fail(Worker *worker, Job *job, Output *output, const Error *err)
{
    run_note_error(worker->run, err);
    /* They tell of a file that there will not be, and the back ends give them at different times.
     */
    output->warnings.count = 0;
    FileStatus status = err->kind == ERR_REJECTED ? FILE_REJECTED : FILE_FAILED;
    if (status == FILE_REJECTED && has_older_file(worker->run->params, output))
        warnings_add(&output->warnings, "it is rejected, but its older output is still there");
    output_finish(worker, job, output, (Verdict){.status = status, .error = err->message});
}

void job_fail(Worker *worker, Job *job, const Error *err)
{
    for (int i = 0; i < job->output_count; i++)
        if (job->outputs[i].is_pending)
            output_fail(worker, job, &job->outputs[i], err);
}

void job_drop(Worker *worker, Job *job)
{
    if (job->item.member && job->pending_count > 0)
        member_finish(worker, job->item.member, NULL);
    for (int i = 0; i < job->output_count; i++)
        if (job->outputs[i].is_pending)
            end_output(job, &job->outputs[i]);
}

bool job_goes_on(Worker *worker, Job *job)
{
    if (!run_wants(worker->run, job->item.index))
        job_drop(worker, job);
    return job->pending_count > 0;
}
