/* Runs a batch, and sees each of its jobs to its end. */
#include "sched/batch.h"

#include "sched/host.h"
#include "sched/lane_pool.h"
#include "sched/measuring.h"
#include "sched/sink.h"

static void finish_task(Worker *worker, TaskOwner owner, const LaneTask *task)
{
    if (task->declined || !job_goes_on(worker, owner.job))
        return;
    measure_from_task(owner.output, task);
    if (task->drops_result) {
        sink_deliver(worker, owner.job, owner.output, (FileParts){0});
        return;
    }
    if (task->result.pixels) {
        owner.output->route.encoding.kind = ENCODING_NONE;
        host_encode(worker, owner.job, owner.output, &task->result);
        return;
    }
    FileParts file = {.body = task->coded};
    Error err;
    if (encode_head(worker->codec, &owner.output->target, &file.head, &err))
        sink_deliver(worker, owner.job, owner.output, file);
    else
        output_fail(worker, owner.job, owner.output, &err);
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

/* Returns how many of the tasks ran: none if the GPU is lost. */
static int run_on_lane(Worker *worker, LaneTask *tasks, int count)
{
    if (lane_pool_state() != GPU_READY)
        return 0;
    Error err;
    Phase phase = phase_begin(worker, "batch", &worker->stats.gpu_wait);
    int done = lane_run(worker->lane, tasks, count, &err);
    phase_end(phase);
    if (done == 0)
        lose_gpu(worker->run, &err);
    return done;
}

bool batch_run_aside(Worker *worker, LaneTask *task)
{
    return run_on_lane(worker, task, 1) == 1 && !task->declined;
}

static bool is_last_of_job(const Batch *batch, int task)
{
    return task + 1 == batch->task_count || batch->owners[task + 1].job != batch->owners[task].job;
}

/* The card takes as many tasks at a time as it has memory for, which is nearly always all. */
static void run_tasks(Worker *worker, Batch *batch)
{
    for (int i = 0, end = 0; i < batch->task_count; i++) {
        if (i == end && job_goes_on(worker, batch->owners[i].job))
            end += run_on_lane(worker, &batch->tasks[i], batch->task_count - i);
        if (i == end)
            return;
        finish_task(worker, batch->owners[i], &batch->tasks[i]);
        /* What the lane declines is slow, so it waits, unless its failure has to stop the rest. */
        if (worker->run->params->fail_fast && is_last_of_job(batch, i))
            host_convert(worker, batch->owners[i].job);
    }
}

void batch_run(Worker *worker, Batch *batch)
{
    if (!worker->lane)
        return;
    /* Progressive files need more device memory, and growing it later would stall every lane. */
    if (worker->run->has_backlog && !batch->is_slow)
        lane_foresee_growth(worker->lane, 2);
    run_tasks(worker, batch);
    for (int i = 0; i < batch->count; i++)
        host_convert(worker, batch_job(batch, i));

    lane_reset(worker->lane);
    batch->first = (int)(batch_job(batch, batch->count) - batch->jobs);
    batch->count = batch->task_count = 0;
    batch->delay_seconds = batch->encoding_seconds = 0;
    batch->is_closed = batch->is_slow = false;
    if (lane_pool_state() != GPU_READY)
        worker->lane = NULL;
}
