#include "sched/dispatch.h"

#include <stdlib.h>

#include "sched/batch_run.h"
#include "sched/host.h"
#include "sched/lane_pool.h"

/* Busy cores slow the GPU's start-up. So a file that a lane does this many times faster waits for
 * it, unless it takes so much longer than usual that the CPU had better go on. */
static const double WORTH_WAITING_SPEEDUP = 4, PATIENCE_SECONDS = 0.5;

/* With less than this left for the lanes to do, a worker that has none can add nothing. */
static const double NEARLY_DONE_SECONDS = 0.02;

typedef struct {
    Worker worker;
    Job *job;             /* the file in hand */
    Batch *batch;         /* NULL until it first asks for a lane */
    bool reads_into_lane; /* the last file went there, so the next one is likely to */
    bool has_awaited_start;
    double usual_lane_cost; /* of the files that it has seen lately */
    Job first_job;
} Dispatcher;

static bool has_lane(const Dispatcher *self)
{
    return self->batch && self->batch->lane;
}

static void run_batch(Dispatcher *self)
{
    if (self->batch)
        batch_run(&self->worker, self->batch);
}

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
        self->batch->lane = take();
    if (!has_lane(self))
        return false;
    self->worker.traced = true;
    welcome_gpu(self->worker.run);
    return true;
}

/* Whether the lanes would be through with all other files before the CPU had done this one. */
static bool lanes_finish_sooner(Dispatcher *self, const Cost *cost)
{
    double usual = self->usual_lane_cost > 0 ? self->usual_lane_cost : cost_with_lane(cost);
    self->usual_lane_cost = (3 * usual + cost_with_lane(cost)) / 4;
    double files_each = (double)run_unclaimed(self->worker.run) / lane_pool_outcome()->lane_count;
    return files_each * usual < cost->movable - cost->on_lane + NEARLY_DONE_SECONDS;
}

static void consider_gpu(Run *run, const Cost *cost)
{
    size_t claimed = run->file_count - run_unclaimed(run);
    if (lane_pool_state() == GPU_ASLEEP && forecast_add(&run->forecast, cost, claimed))
        lane_pool_start(&run->gpu);
}

/* Finds a lane for the loaded job, if it should have one. Waiting for one frees its bytes. */
static bool find_lane(Dispatcher *self)
{
    Worker *worker = &self->worker;
    const Cost *cost = &self->job->cost;
    if (!worker->run->may_use_gpu)
        return false;
    consider_gpu(worker->run, cost);
    if (!batch_suits(worker->run, self->job))
        return false;
    if (lane_pool_state() == GPU_STARTING && !self->has_awaited_start &&
        cost_on_cpu(cost) > WORTH_WAITING_SPEEDUP * cost_with_lane(cost)) {
        worker_shed(worker);
        lane_pool_await_until(PATIENCE_SECONDS);
        self->has_awaited_start = true;
    }
    if (lane_pool_state() != GPU_READY)
        return false;
    if (has_lane(self) || get_lane(self, lane_pool_try_take))
        return true;
    if (!lanes_finish_sooner(self, cost))
        return false;
    worker_shed(worker);
    return get_lane(self, lane_pool_take);
}

/* Loads the job into the worker's buffer, with memory for all that is known of its needs. */
static bool load_on_host(Worker *worker, Job *job, Error *err)
{
    if (!worker_try_cover(worker, job->peak))
        worker_wait_for(worker, job->peak);
    return buffer_reset(&worker->contents, job->size, err) &&
           job_load(worker, job, worker->contents.data, err);
}

/* A worker waits for a file's whole peak with empty hands, so it may have to read it again. */
static void do_on_cpu(Worker *worker, Job *job, bool loaded)
{
    Error err;
    while (!loaded || !worker_try_cover(worker, job->peak)) {
        loaded = load_on_host(worker, job, &err);
        if (!loaded) {
            job_fail(worker, job, &err);
            return;
        }
    }
    job_close_input(job);
    host_convert(worker, job);
}

static void do_on_lane(Dispatcher *self)
{
    self->reads_into_lane = batch_add(&self->worker, self->batch, &self->job);
    if (self->reads_into_lane)
        return;
    run_batch(self);
    do_on_cpu(&self->worker, self->job, false);
}

static void look_and_choose(Dispatcher *self)
{
    Worker *worker = &self->worker;
    Job *job = self->job;
    Error err;
    if (!load_on_host(worker, job, &err))
        job_fail(worker, job, &err);
    else if (worker->run->params->mode == MODE_DRY_RUN)
        job_finish(worker, job, FILE_OK);
    else if (find_lane(self))
        do_on_lane(self);
    else
        do_on_cpu(worker, job, worker->contents.data != NULL);
}

static void do_file(Dispatcher *self)
{
    if (self->reads_into_lane && has_lane(self))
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
            run_batch(self);
            worker_shed(worker);
        }
    }
    run_batch(self);
    if (has_lane(self))
        lane_pool_give(self->batch->lane);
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
