/* Runs a batch, and sees each of its jobs to its end. */
#include "sched/batch.h"

#include "sched/deliver.h"
#include "sched/host.h"
#include "sched/lane_pool.h"

static void finish_task(Worker *worker, Job *job, const LaneTask *task)
{
    if (!run_wants(worker->run, job->index)) {
        job_drop(job);
        return;
    }
    job->report.filtered_on_gpu = true;
    job->report.decoded_on_gpu = task->scan != NULL;
    job->report.encoded_on_gpu = job->codes_on_gpu;
    FileParts output = {.body = task->coded};
    Error err;
    if (job->codes_on_gpu ? encode_head(worker->codec, &job->target, &output.head, &err)
                          : host_encode(worker, job, &task->result, &output.body, &err))
        deliver(worker, job, output);
    else
        job_fail(worker, job, &err);
}

static void lose_gpu(Run *run, Error *cause)
{
    if (run->params->backend == BACKEND_CUDA) {
        error_prefix(cause, "the GPU was lost");
        run_abort(run, cause);
        lane_pool_lose();
    } else if (lane_pool_lose()) {
        run_notice(run, true, "the GPU was lost, so the CPU does the rest: %s", cause->message);
    }
}

/* Runs tasks from `first` on and returns how many: none if the GPU is lost or they are unwanted. */
static int run_some(Worker *worker, Batch *batch, int first)
{
    if (lane_pool_state() != GPU_READY || !run_wants(worker->run, batch->jobs[first]->index))
        return 0;
    Error err;
    Phase phase = phase_begin(worker, "batch", &worker->stats.gpu_wait);
    int done = lane_run(worker->lane, &batch->tasks[first], batch->count - first, &err);
    phase_end(phase);
    if (done == 0)
        lose_gpu(worker->run, &err);
    return done;
}

void batch_run(Worker *worker, Batch *batch)
{
    if (!worker->lane)
        return;
    /* What the lane declines is slow, so it comes last, unless a failure has to stop the rest. */
    bool in_order = worker->run->params->fail_fast;
    Job *left_over[LANE_MAX_TASKS];
    int left_count = 0;
    int run_count = 0;
    for (int i = 0; i < batch->count; i++) {
        if (i == run_count)
            run_count += run_some(worker, batch, i);
        if (i < run_count && !batch->tasks[i].declined)
            finish_task(worker, batch->jobs[i], &batch->tasks[i]);
        else if (in_order)
            host_convert(worker, batch->jobs[i]);
        else
            left_over[left_count++] = batch->jobs[i];
    }
    for (int i = 0; i < left_count; i++)
        host_convert(worker, left_over[i]);

    lane_reset(worker->lane);
    batch->count = 0;
    batch->host_seconds = 0;
    if (lane_pool_state() != GPU_READY)
        worker->lane = NULL;
}
