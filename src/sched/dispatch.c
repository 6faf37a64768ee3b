#include "sched/dispatch.h"

#include <stdlib.h>

#include "sched/batch.h"
#include "sched/host.h"
#include "sched/lane_pool.h"

/* Busy cores slow the GPU's start-up. So a file that a lane does this many times faster waits for
 * it, unless it takes so much longer than usual that the CPU had better go on. */
static const double WORTH_WAITING_SPEEDUP = 4, PATIENCE_SECONDS = 0.5;

/* With less than this left for the lanes to do, a worker that has none can add nothing. */
static const double NEARLY_DONE_SECONDS = 0.02;

/* The weight of the latest file in a running mean. */
static const double LATEST_WEIGHT = 0.25;

typedef struct {
    Worker worker;
    Job *job;     /* the file in hand: `first_job`, or one of the batch's spares */
    Batch *batch; /* NULL until the worker first asks for a lane */
    bool has_awaited_start;
    double usual_lane_seconds; /* for the files that it has lately done without a lane */
    Job first_job;
} Dispatcher;

static void welcome_gpu(Run *run)
{
    if (atomic_exchange(&run->gpu_joined, true))
        return;
    const GpuStart *gpu = lane_pool_outcome();
    budget_set_aside(&run->budget, gpu->pinned);
    crew_grow(&run->crew, (int)min_size((size_t)gpu->lane_count, run->file_count));
    run_notice(run, false, "the GPU started in %.2f s, with %d lane%s", gpu->seconds,
               gpu->lane_count, gpu->lane_count == 1 ? "" : "s");
}

static bool get_lane(Dispatcher *self, Lane *(*take)(void))
{
    if (!self->batch)
        self->batch = batch_create();
    if (self->batch)
        self->worker.lane = take();
    if (self->worker.lane)
        welcome_gpu(self->worker.run);
    return self->worker.lane != NULL;
}

/* Starts the GPU if this file shows that it pays, and waits for it if this file had better. */
static void consider_start(Dispatcher *self, const Cost *cost)
{
    Run *run = self->worker.run;
    size_t claimed = run->file_count - run_unclaimed(run);
    if (lane_pool_state() == GPU_ASLEEP && forecast_add(&run->forecast, cost, claimed))
        lane_pool_start(&run->gpu);
    if (lane_pool_state() == GPU_STARTING && !self->has_awaited_start &&
        cost_on_cpu(cost) > WORTH_WAITING_SPEEDUP * cost_with_lane(cost)) {
        worker_shed(&self->worker);
        lane_pool_await_until(PATIENCE_SECONDS);
        self->has_awaited_start = true;
    }
}

/* Whether a lane, once it is through with the other files, would still beat the CPU to this one. */
static bool lanes_finish_sooner(Dispatcher *self, const Cost *cost)
{
    double latest = cost_with_lane(cost);
    double usual = self->usual_lane_seconds > 0 ? self->usual_lane_seconds : latest;
    self->usual_lane_seconds = usual + (latest - usual) * LATEST_WEIGHT;
    double files_each = (double)run_unclaimed(self->worker.run) / lane_pool_outcome()->lane_count;
    return files_each * usual < cost_on_cpu(cost) - latest + NEARLY_DONE_SECONDS;
}

/* Finds a lane for the loaded job, if it should have one. Waiting for one frees its bytes. */
static bool find_lane(Dispatcher *self)
{
    Worker *worker = &self->worker;
    if (!worker->run->may_use_gpu)
        return false;
    consider_start(self, &self->job->cost);
    if (lane_pool_state() != GPU_READY || !batch_suits(worker->run, self->job))
        return false;
    if (worker->lane || get_lane(self, lane_pool_try_take))
        return true;
    if (!lanes_finish_sooner(self, &self->job->cost))
        return false;
    worker_shed(worker);
    return get_lane(self, lane_pool_take);
}

/* Loads the job with memory for all that is known of its needs. False: it has failed. */
static bool load_on_host(Worker *worker, Job *job)
{
    Error err;
    worker_cover(worker, job->peak);
    if (job_load_into_buffer(worker, job, &err))
        return true;
    job_fail(worker, job, &err);
    return false;
}

/* A worker waits for a file's whole peak with empty hands, so it may have to read it again. */
static void do_on_cpu(Worker *worker, Job *job)
{
    while (!job_is_in_buffer(worker, job) || !worker_try_cover(worker, job->peak))
        if (!load_on_host(worker, job))
            return;
    job_close_input(job);
    host_convert(worker, job);
}

static void do_on_lane(Dispatcher *self)
{
    if (batch_add(&self->worker, self->batch, &self->job))
        return;
    batch_run(&self->worker, self->batch);
    self->batch->expects_file = false;
    do_on_cpu(&self->worker, self->job);
}

/* The worker's batch is empty here, so it is free to wait. */
static void look_and_choose(Dispatcher *self)
{
    Worker *worker = &self->worker;
    if (!load_on_host(worker, self->job))
        return;
    if (worker->run->params->mode == MODE_DRY_RUN)
        job_finish(worker, self->job, FILE_OK);
    else if (find_lane(self))
        do_on_lane(self);
    else
        do_on_cpu(worker, self->job);
}

static void do_file(Dispatcher *self)
{
    if (self->worker.lane && self->batch->expects_file)
        do_on_lane(self);
    else
        look_and_choose(self);
}

static void claim_files(Dispatcher *self)
{
    Worker *worker = &self->worker;
    size_t index = 0;
    while (run_claim(worker->run, &index)) {
        if (job_start(worker, self->job, index))
            do_file(self);
        if (worker_holds_too_much(worker)) {
            batch_run(worker, self->batch);
            worker_shed(worker);
        }
    }
    batch_run(worker, self->batch);
}

void dispatch_files(Run *run)
{
    if (run_unclaimed(run) == 0)
        return;
    Dispatcher self = {.job = &self.first_job};
    Error err;
    if (worker_init(&self.worker, run, &err))
        claim_files(&self);
    worker_free(&self.worker);
    free(self.batch);
}
