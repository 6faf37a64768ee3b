#include "sched/worker.h"

#include "core/clock.h"
#include "sched/lane_pool.h"

/* Host buffers that hold more than this together are not kept for the next file. */
enum { OUTSIZE_BYTES = 96 << 20 };

size_t footprint_total(Footprint footprint)
{
    size_t total = 0;
    for (int i = 0; i < PURPOSE_COUNT; i++)
        total = size_add(total, footprint.bytes[i]);
    return total;
}

Footprint footprint_union(Footprint a, Footprint b)
{
    for (int i = 0; i < PURPOSE_COUNT; i++)
        a.bytes[i] = max_size(a.bytes[i], b.bytes[i]);
    return a;
}

bool worker_init(Worker *worker, Run *run, Error *err)
{
    *worker = (Worker){.run = run, .archive_index = SIZE_MAX};
    worker->codec = codec_create(&run->params->read, err);
    if (worker->codec)
        worker->cpu = cpu_lane_create(run->crew.bands, err);
    if (worker->cpu)
        worker->writer = output_writer_create(&run->params->output, err);
    return worker->writer != NULL;
}

static void add_stats(RunStats *sum, const RunStats *part)
{
    sum->read += part->read;
    sum->probe += part->probe;
    sum->plan += part->plan;
    sum->analyse += part->analyse;
    sum->gpu_wait += part->gpu_wait;
    sum->decodes += part->decodes;
    sum->encodes += part->encodes;
    sum->write += part->write;
    timings_add(&sum->cpu, &part->cpu);
}

void worker_free(Worker *worker)
{
    worker_rest(worker);
    output_writer_destroy(worker->writer);
    cpu_lane_destroy(worker->cpu);
    codec_destroy(worker->codec);

    Run *run = worker->run;
    pthread_mutex_lock(&run->lock);
    add_stats(run->stats, &worker->stats);
    pthread_mutex_unlock(&run->lock);
}

bool worker_try_reserve(Worker *worker, Footprint need)
{
    Footprint grown = footprint_union(worker->share, need);
    size_t more = footprint_total(grown) - footprint_total(worker->share);
    if (more > 0 && !budget_try_take(&worker->run->budget, more))
        return false;
    worker->share = grown;
    return true;
}

void worker_reserve(Worker *worker, Footprint need)
{
    if (worker_try_reserve(worker, need))
        return;
    worker_release(worker);
    budget_take(&worker->run->budget, footprint_total(need));
    worker->share = need;
}

static size_t pinned_share(const Worker *worker)
{
    return worker->share.bytes[FOR_LANE_INPUT] + worker->share.bytes[FOR_LANE_RESULT];
}

bool worker_holds_too_much(const Worker *worker)
{
    size_t total = footprint_total(worker->share);
    return total - pinned_share(worker) > OUTSIZE_BYTES ||
           (total > 0 && budget_is_short(&worker->run->budget));
}

void worker_free_scratch(Worker *worker)
{
    buffer_free(&worker->existing);
    worker->kept.probe = NULL;
    buffer_free(&worker->shared_decode);
    buffer_free(&worker->shared_result);
    codec_release(worker->codec);
    cpu_lane_trim(worker->cpu);
}

void worker_release(Worker *worker)
{
    buffer_free(&worker->contents);
    buffer_free(&worker->spare_results);
    size_t total = footprint_total(worker->share);
    if (total == 0)
        return;
    worker_free_scratch(worker);
    if (worker->lane)
        lane_trim(worker->lane);
    budget_give(&worker->run->budget, total);
    worker->share = (Footprint){0};
}

void worker_rest(Worker *worker)
{
    worker_release(worker);
    if (worker->lane)
        lane_pool_give(worker->lane);
    worker->lane = NULL;
}

bool worker_is_at_rest(const Worker *worker)
{
    return !worker->lane && footprint_total(worker->share) == 0;
}

Phase phase_begin(const Worker *worker, const char *name, double *total)
{
    Phase phase = {.traced = worker->lane != NULL};
    if (phase.traced)
        gpu_trace_begin(name);
    if (worker->run->params->timed) {
        phase.total = total;
        phase.began = clock_now();
    }
    return phase;
}

void phase_end(Phase phase)
{
    if (phase.total)
        *phase.total += clock_now() - phase.began;
    if (phase.traced)
        gpu_trace_end();
}
