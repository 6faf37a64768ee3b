#include "sched/analysis.h"

#include "sched/decoding.h"
#include "sched/footprint.h"
#include "sched/host.h"
#include "sched/prepare.h"

Output *job_next_to_analyse(const Job *job)
{
    for (Output *output = job->outputs; output < job->outputs + job->output_count; output++)
        if (output->is_pending && output_awaits_analysis(output))
            return output;
    return NULL;
}

static bool analyse(Worker *worker, Output *output, const Image *picture, Error *err)
{
    Phase phase = phase_begin(worker, "analyse", &worker->stats.analyse);
    bool ok = pipeline_analyse(output->variant->pipeline, picture, &output->findings, err);
    phase_end(phase);
    return ok;
}

bool analyse_on_cpu(Worker *worker, Job *job, Output *output, Error *err)
{
    if (job->is_tight)
        worker_free_scratch(worker);
    Image picture;
    return host_run_to_picture(worker, job, output, &picture, err) &&
           analyse(worker, output, &picture, err);
}

/* `pixels` is the lane's room for what the host decodes, or NULL. */
static bool analyse_on_lane(Worker *worker, Job *job, Outputs alone, uint8_t *pixels, Error *err)
{
    Output *output = alone.at[0];
    Shape shape = output->plan->decoded;
    if (!pixels)
        worker->stats.decodes += job->item.path != NULL;
    else if (!decode_and_keep(worker, job, alone, err) ||
             !decode_into(worker, job, alone, &(Image){pixels, lane_stride(shape), shape}, err))
        return false;
    LaneTask task = batch_task_for(job, output, alone, pixels);
    if (batch_run_aside(worker, &task))
        return analyse(worker, output, &task.result, err);
    return analyse_on_cpu(worker, job, output, err);
}

static uint64_t question_of(const Output *output)
{
    return pipeline_next_question(output->variant->pipeline, &output->findings);
}

/* Gives the answer to `output`, and to the others whose pipelines begin as its does. */
static void plan_on(Worker *worker, Job *job, Output *output, uint64_t question)
{
    for (Output *other = output + 1; other < job->outputs + job->output_count; other++) {
        if (other->is_pending && output_awaits_analysis(other) && question_of(other) == question) {
            other->findings = output->findings;
            output_prepare(worker, job, other);
        }
    }
    output_prepare(worker, job, output);
}

bool analyse_output(Worker *worker, Batch *batch, Job *job, Output *output, bool has_lane)
{
    Outputs alone = {.at = &output, .count = 1};
    bool uses_lane = has_lane && (output->route.decodes_on_gpu || output->plan->op_count > 0);
    uint8_t *pixels = NULL;
    job->lane_pixels = job->lane_results = 0;
    if (uses_lane ? !batch_find_room(worker, batch, job, alone, &pixels)
                  : !worker_try_reserve(worker, batch_need(job)))
        return false;

    uint64_t question = question_of(output);
    Error err;
    if (uses_lane ? analyse_on_lane(worker, job, alone, pixels, &err)
                  : analyse_on_cpu(worker, job, output, &err))
        plan_on(worker, job, output, question);
    else
        output_fail(worker, job, output, &err);
    if (pixels) {
        /* A lane gives back only its latest reservation, so the file's stays until it is reset. */
        lane_unreserve(worker->lane);
        batch->is_closed = true;
    }
    job_find_peak(worker->run, job);
    return true;
}
