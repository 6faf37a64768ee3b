#include "sched/lane_choice.h"

#include "sched/lane_pool.h"

/* The GPU starts more slowly while the cores are busy. So a worker pauses for the start-up, once,
 * if a lane would do its job this many times as fast as the CPU. */
static const double WORTH_WAITING_SPEEDUP = 4;
/* A start-up that has taken this long is a slow one, and the CPU goes on meanwhile. */
static const double PATIENCE_SECONDS = 0.5;

/* With less than this left for the lanes to do, a worker that has none can add nothing. */
static const double NEARLY_DONE_SECONDS = 0.02;

/* The weight of the latest job in a running mean. */
static const double LATEST_WEIGHT = 0.25;

void consider_starting_gpu(Worker *worker, Job *job)
{
    Run *run = worker->run;
    if (lane_pool_state() == GPU_ASLEEP && !job->is_in_forecast &&
        forecast_add(&run->forecast, &job->cost, run_items_claimed(run), run_items_left(run)))
        lane_pool_start(&run->gpu);
    job->is_in_forecast = true;

    if (lane_pool_state() == GPU_STARTING && !worker->has_awaited_gpu &&
        cost_on_cpu(&job->cost) > WORTH_WAITING_SPEEDUP * cost_with_lane(&job->cost)) {
        worker_release(worker);
        lane_pool_await_until(PATIENCE_SECONDS);
        worker->has_awaited_gpu = true;
    }
}

/* The first worker that gets a lane does this. */
static void join_gpu(Run *run)
{
    if (atomic_exchange(&run->gpu_joined, true))
        return;
    const GpuStart *gpu = lane_pool_outcome();
    budget_set_aside(&run->budget, gpu->pinned);
    crew_grow(&run->crew, run_workers_needed(run, gpu->lane_count));
    run_notice(run, false, "the GPU started in %.2f s, with %d lane%s", gpu->seconds,
               gpu->lane_count, gpu->lane_count == 1 ? "" : "s");
}

/* Whether a lane, once it is through with the other items, would still beat the CPU to this one. */
static bool lanes_finish_sooner(Worker *worker, const Cost *cost)
{
    double latest = cost_with_lane(cost);
    double usual = worker->usual_lane_seconds > 0 ? worker->usual_lane_seconds : latest;
    worker->usual_lane_seconds = usual + (latest - usual) * LATEST_WEIGHT;
    double items_each = (double)run_items_left(worker->run) / lane_pool_outcome()->lane_count;
    return items_each * usual < cost_on_cpu(cost) - latest + NEARLY_DONE_SECONDS;
}

bool find_lane(Worker *worker, const Job *job)
{
    if (lane_pool_state() != GPU_READY)
        return false;
    if (worker->lane)
        return true;
    worker->lane = lane_pool_try_take();
    if (!worker->lane && lanes_finish_sooner(worker, &job->cost)) {
        worker_release(worker);
        worker->lane = lane_pool_take();
    }
    if (worker->lane)
        join_gpu(worker->run);
    return worker->lane != NULL;
}
