/* A worker's loop, in the order of its calls from the bottom of the file up: it claims an item,
 * loads it, routes it, and either converts it on the CPU or adds it to its batch.
 *
 * A worker waits, for memory or for a lane, only with empty hands, so that waits form no cycle. A
 * step that finds no room therefore answers "full". The loop then runs the batch, and the job is
 * loaded again, knowing by now what it needs. */
#include "sched/dispatch.h"

#include "sched/analysis.h"
#include "sched/archive/member.h"
#include "sched/host.h"
#include "sched/lane_choice.h"
#include "sched/pages.h"
#include "sched/prepare.h"
#include "sched/route.h"

/* A file that a lane decodes is read straight into it. So is any other that leaves room for more,
 * since a file that lies in the worker's one buffer ends the batch. */
static bool belongs_in_lane(const Item *item)
{
    enum { MODEST_FILE_BYTES = 1 << 20 };
    _Static_assert((int)SMALL_ITEM_BYTES <= (int)MODEST_FILE_BYTES, "larger ones were sniffed");
    return item->input.size <= MODEST_FILE_BYTES || route_may_decode_on_gpu(item->format);
}

static void keep_out_of_lane(Job *job)
{
    job->avoids_lane = true;
    job->file_in_lane = false;
    job->lane_pixels = job->lane_results = 0;
}

/* False means "full". */
static bool reserve(Worker *worker, const Batch *batch, Job *job)
{
    job->file_in_lane &= worker->lane != NULL;
    if (job->avoids_lane || footprint_total(batch_need(job)) > worker->run->budget.limit)
        keep_out_of_lane(job);
    if (batch->count > 0)
        return worker_try_reserve(worker, batch_need(job));
    worker_reserve(worker, batch_need(job));
    return true;
}

/* False means "full". */
static bool load(Worker *worker, const Batch *batch, Job *job)
{
    if (!reserve(worker, batch, job))
        return false;
    size_t size = job->item.input.size;
    Error err;
    if (job->file_in_lane) {
        uint8_t *room = lane_reserve(worker->lane, size);
        /* The host searches a progressive file for its scans, and hashes a recorded one. */
        if (room)
            job_load(worker, job, room, !batch->is_slow && !worker->run->params->record);
        job->avoids_lane = !room && batch->count == 0;
        return room != NULL;
    }
    if (buffer_reset(&worker->contents, size, &err))
        job_load(worker, job, worker->contents.data, false);
    else
        job_fail(worker, job, &err);
    return true;
}

/* Waiting for the GPU frees the worker's buffer. */
static bool is_still_loaded(const Worker *worker, const Job *job)
{
    return job->file_in_lane || worker->contents.data;
}

/* False means "full". Under --fail-fast, the jobs of the batch have to be done first. */
static bool convert_on_cpu(Worker *worker, Batch *batch, Job *job)
{
    job->lane_pixels = job->lane_results = 0;
    bool is_its_turn = batch->count == 0 || !worker->run->params->fail_fast;
    if (!is_its_turn || !worker_try_reserve(worker, batch_need(job)))
        return false;
    item_close(&job->item);
    host_convert(worker, job);
    batch_note_delay(batch, cost_on_cpu(&job->cost));
    return true;
}

static void list_plans(Worker *worker, Job *job)
{
    for (int i = 0; i < job->output_count; i++)
        if (job->outputs[i].is_pending)
            output_finish(worker, job, &job->outputs[i], (Verdict){.status = FILE_OK});
}

/* Lets the stages that look at pixels do so, until every plan is whole. False means "full". */
static bool complete_plans(Worker *worker, Batch *batch, Job *job)
{
    const Run *run = worker->run;
    for (Output *output; (output = job_next_to_analyse(job));) {
        bool has_lane = route_job(job, run->params) && run->may_use_gpu && find_lane(worker, job);
        if (!is_still_loaded(worker, job) || !analyse_output(worker, batch, job, output, has_lane))
            return false;
    }
    return true;
}

/* Ends the loaded job, or adds it to the batch. False means "full". */
static bool follow_route(Worker *worker, Batch *batch, Job *job)
{
    const Run *run = worker->run;
    bool wants_lane = route_job(job, run->params);
    if (run->params->mode == MODE_DRY_RUN) {
        list_plans(worker, job);
        return true;
    }
    if (run->may_use_gpu)
        consider_starting_gpu(worker, job);
    bool has_lane = wants_lane && run->may_use_gpu && find_lane(worker, job);
    if (!is_still_loaded(worker, job))
        return false;
    return has_lane ? batch_add(worker, batch, job) : convert_on_cpu(worker, batch, job);
}

/* Jobs that fall due start a batch of their own. */
static void consider_putting_off(Worker *worker, Batch *batch, Job *job)
{
    int due = batch->backlog.due;
    backlog_consider(&batch->backlog, worker, job, batch->is_slow);
    batch->is_closed |= batch->backlog.due > due;
}

/* False means "full". */
static bool do_job(Worker *worker, Batch *batch, Job *job)
{
    if (!job_goes_on(worker, job))
        return true;
    if (!load(worker, batch, job))
        return false;
    consider_putting_off(worker, batch, job);
    if (!pages_convert(worker, batch, job) || !complete_plans(worker, batch, job))
        return false;
    if (job->pending_count > 0 && !follow_route(worker, batch, job))
        return false;
    bool is_in_batch = job != batch_job(batch, batch->count);
    if (job->file_in_lane && !is_in_batch)
        lane_unreserve(worker->lane);
    return true;
}

static Claim claim_item(Worker *worker, Batch *batch, Item *item)
{
    *item = (Item){0};
    if (!worker->run->shelf)
        return backlog_claim(&batch->backlog, worker->run, &item->index) ? CLAIM_DONE
                                                                         : CLAIM_NONE_LEFT;
    Claim claim = member_claim(worker, batch->count > 0, &item->member);
    if (claim == CLAIM_DONE)
        item->index = member_archive_index(item->member);
    return claim;
}

static Claim claim_job(Worker *worker, Batch *batch, Job *job)
{
    Claim claim = claim_item(worker, batch, &job->item);
    if (claim == CLAIM_DONE) {
        job_start(worker, job);
        job->file_in_lane = worker->lane && belongs_in_lane(&job->item);
    }
    return claim;
}

/* Does jobs until the batch has to run. False means that no item is left. */
static bool gather(Worker *worker, Batch *batch)
{
    for (;;) {
        Job *job = batch_job(batch, batch->count);
        Claim claim = job->pending_count > 0 ? CLAIM_DONE : claim_job(worker, batch, job);
        if (claim != CLAIM_DONE)
            return claim == CLAIM_FULL;
        if (!do_job(worker, batch, job) || batch->is_closed || worker_holds_too_much(worker))
            return true;
    }
}

void dispatch_items(Run *run)
{
    if (run_items_left(run) == 0)
        return;
    Worker worker;
    Error err;
    Batch *batch =
        worker_init(&worker, run, &err) ? batch_create(run->params->variant_count, &err) : NULL;
    for (bool is_busy = batch != NULL; is_busy;) {
        is_busy = gather(&worker, batch);
        batch_run(&worker, batch);
        if (worker_holds_too_much(&worker))
            worker_release(&worker);
    }
    worker_free(&worker);
    batch_destroy(batch);
}
