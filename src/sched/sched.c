#include "sched/sched.h"

#include "sched/allowance.h"
#include "sched/archive/shelf.h"
#include "sched/dispatch.h"
#include "sched/lane_pool.h"
#include "sched/machine.h"
#include "sched/route.h"

/* More lanes than this leave a card no busier. */
enum { LANES_PER_GPU = 16 };
/* A lane's worker sleeps while the card works, so unless --jobs says otherwise a few cores feed
 * more lanes than that. */
enum { LANES_PER_CORE = 2 };
_Static_assert(LANES_PER_GPU <= MAX_LANES / MAX_GPUS, "the pool holds every lane");

/* The lanes' standing pinned buffers take at most one part in this many of the budget. */
enum { PINNED_PARTS = 4 };

/* An input, the output's directory, the output, and one for the libraries. */
enum { DESCRIPTORS_PER_WORKER = 4 };
/* What the driver opens when it starts. */
enum { DESCRIPTORS_PER_GPU = 64 };

/* Enough for the plans and weights of some hundreds of sizes of result. */
enum { THUMBNAIL_CACHE_BYTES = 8 << 20 };

static Allowance allowance_of(const RunParams *params)
{
    /* One worker keeps a dry run's listing in order. */
    int jobs = params->mode == MODE_DRY_RUN && !params->jobs ? 1 : params->jobs;
    return allowance_for(params->max_memory, jobs);
}

static GpuParams gpu_params(const RunParams *params, const Allowance *allowance)
{
    int lanes =
        min_int(allowance->jobs * (params->jobs ? 1 : LANES_PER_CORE), allowance->most_threads);
    return (GpuParams){.ordinals = params->devices,
                       .ordinal_count = params->device_count,
                       .any_card = params->any_device,
                       .card_limit = params->gpu_memory,
                       .lane_count = min_int(lanes, LANES_PER_GPU * params->device_count),
                       .pinned_limit = allowance->budget / PINNED_PARTS,
                       .timed = params->timed};
}

static bool needs_gpu(const RunParams *params)
{
    return params->backend == BACKEND_CUDA && params->mode != MODE_DRY_RUN;
}

void sched_start_gpu(const RunParams *params)
{
    if (!needs_gpu(params))
        return;
    Allowance allowance = allowance_of(params);
    GpuParams gpu = gpu_params(params, &allowance);
    lane_pool_start(&gpu);
}

static bool is_auto(const RunParams *params)
{
    return params->backend == BACKEND_AUTO && params->mode != MODE_DRY_RUN;
}

static int descriptors_for(int threads, int cards)
{
    return threads * DESCRIPTORS_PER_WORKER + cards * DESCRIPTORS_PER_GPU;
}

static bool hear_of_files(void *context, const ImageFormat *format, size_t bytes)
{
    HeadStart *start = context;
    if (!start->workers)
        start->workers = allowance_of(start->params).jobs;
    if (!route_may_decode_on_gpu(format))
        return true;
    /* The largest sample is left out, since it may be one photograph among icons. */
    start->bytes = size_add(start->bytes, min_size(bytes, start->largest_sample));
    start->largest_sample = max_size(bytes, start->largest_sample);
    if (!forecast_pays(cost_least_movable(start->bytes) / start->workers))
        return true;
    Allowance allowance = allowance_of(start->params);
    GpuParams gpu = gpu_params(start->params, &allowance);
    int wanted = descriptors_for(max_int(allowance.jobs, gpu.lane_count), gpu.ordinal_count);
    if (machine_free_descriptors(wanted) == wanted)
        lane_pool_start(&gpu);
    return false;
}

SizeListener sched_start_gpu_when_worthwhile(HeadStart *start)
{
    /* Under --max-memory, lanes that no file turns out to use would be memory that nothing counts.
     */
    bool may_start = is_auto(start->params) && !start->params->max_memory && gpu_may_exist();
    return (SizeListener){may_start ? hear_of_files : NULL, start};
}

static bool await_gpu(const Run *run, Error *err)
{
    lane_pool_start(&run->gpu);
    if (lane_pool_await() == GPU_READY)
        return true;
    *err = lane_pool_outcome()->error;
    err->kind = ERR_DEVICE;
    return false;
}

/* The most threads that the run may come to, so that none runs out of descriptors. Where they are
 * too few for the workers and the driver both, auto does without the GPU. */
static int share_descriptors(Run *run)
{
    int threads = max_int(run->jobs, run->may_use_gpu ? run->gpu.lane_count : 0);
    bool may_start_gpu = run->may_use_gpu && lane_pool_state() == GPU_ASLEEP;
    int wanted = descriptors_for(threads, may_start_gpu ? run->params->device_count : 0);
    if (run->file_count <= 1)
        return threads;
    int descriptors = machine_free_descriptors(wanted);
    if (descriptors < wanted && may_start_gpu)
        run->may_use_gpu = false;
    return clamp_int(descriptors / DESCRIPTORS_PER_WORKER, 1, threads);
}

static void work(void *run)
{
    dispatch_items(run);
}

/* Makes what only some runs need. */
static bool equip(Run *run, Error *err)
{
    if (run->params->measures & MEASURE_PHASH) {
        run->thumbnail_plans = cache_create(THUMBNAIL_CACHE_BYTES, err);
        if (!run->thumbnail_plans)
            return false;
    }
    run->shelf = run->params->archives ? shelf_create(run, err) : NULL;
    return run->shelf || !run->params->archives;
}

static bool start_crew(Run *run, const Allowance *allowance, Error *err)
{
    /* Threads beyond one for each file start only when a picture is worth sharing. */
    CrewParams crew = {.work = work,
                       .context = run,
                       .first_size = run_workers_needed(run, run->jobs),
                       .limit = share_descriptors(run)};
    allowance_tune_allocator(allowance, crew.limit);
    return crew_run(&run->crew, &crew, err);
}

static void explain_cpu_only(const Run *run)
{
    GpuState state = lane_pool_state();
    const char *reason = "the work was too little to pay for starting the GPU";
    if (!run->may_use_gpu)
        reason = gpu_may_exist() ? "too few files may be open to use a GPU" : "no GPU was found";
    else if (state == GPU_UNUSABLE)
        reason = lane_pool_outcome()->error.message;
    else if (state != GPU_ASLEEP)
        reason = "no work for the GPU was left once it had started";
    run_notice(run, false, "ran on the CPU: %s", reason);
}

static void gather_stats(const Run *run, RunStats *stats)
{
    stats->workers = run->crew.size;
    stats->peak_budgeted = run->budget.peak;
    if (run->gpu_joined) {
        const GpuStart *start = lane_pool_outcome();
        stats->lanes = start->lane_count;
        stats->gpu_start = start->seconds;
        stats->gpu = gpu_stats(start->gpu);
    }
}

bool sched_run(const RunParams *params, RunStats *stats, Error *err)
{
    size_t count = file_list_count(params->files);
    Allowance allowance = allowance_of(params);
    int jobs = allowance.jobs;
    *stats = (RunStats){.memory_budget = allowance.budget};
    Run run = {.end = count,
               .params = params,
               .file_count = count,
               .jobs = jobs,
               .may_use_gpu = needs_gpu(params) || (is_auto(params) && gpu_may_exist()),
               .gpu = gpu_params(params, &allowance),
               .budget = BUDGET_OF(allowance.budget, allowance.origin),
               .forecast = FORECAST_OF(jobs),
               .members_left = 1,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .stats = stats,
               .error = err};
    if (needs_gpu(params) && !await_gpu(&run, err))
        return false;
    bool has_worked = equip(&run, err) && start_crew(&run, &allowance, err);
    shelf_destroy(run.shelf);
    cache_destroy(run.thumbnail_plans);
    if (!has_worked)
        return false;

    gather_stats(&run, stats);
    if (is_auto(params) && !run.gpu_joined)
        explain_cpu_only(&run);
    /* Files stay unclaimed only if no worker had the memory to start. */
    if (run_unclaimed(&run) > 0)
        return error_out_of_memory(err);
    return !run.aborted;
}
