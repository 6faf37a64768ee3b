/* Gathers jobs in a lane's memory. */
#include "sched/batch.h"

#include <stdlib.h>

#include "sched/decoding.h"
#include "sched/lane_pool.h"

/* A batch closes once it holds this much encoding for the host, which other workers could be doing,
 * or has waited this long behind a row of files that the host decodes. One such file here and there
 * does not close it, since small batches keep neither the card nor the cores busy. */
static const double MAX_HOST_SECONDS = 0.005;

/* For the budget, a file that a lane codes is taken to be this many times smaller than its pixels.
 */
enum { USUAL_COMPRESSION = 8 };

_Static_assert((int)MAX_VARIANTS <= (int)LANE_MAX_TASKS, "a batch holds every output of a job");

Batch *batch_create(int variant_count, Error *err)
{
    Batch *batch = allocate_zeroed(sizeof *batch, err);
    if (!batch)
        return NULL;
    size_t size = LANE_MAX_TASKS / (size_t)variant_count + 1;
    batch->capacity = (int)size;
    batch->variant_count = variant_count;
    batch->jobs = allocate_zeroed(size * sizeof(Job), err);
    batch->outputs = allocate_zeroed(size * (size_t)variant_count * sizeof(Output), err);
    if (batch->jobs && batch->outputs)
        return batch;
    batch_destroy(batch);
    return NULL;
}

void batch_destroy(Batch *batch)
{
    if (!batch)
        return;
    free(batch->jobs);
    free(batch->outputs);
    free(batch);
}

static int place_of(const Batch *batch, int index)
{
    if (index == 0)
        return batch->first;
    return index == batch->first ? 0 : index;
}

Job *batch_job(const Batch *batch, int index)
{
    ptrdiff_t place = place_of(batch, index);
    Job *job = &batch->jobs[place];
    /* This waits until the job is used, so that the others' pages take no memory. */
    job->outputs = batch->outputs + place * batch->variant_count;
    job->output_count = batch->variant_count;
    return job;
}

/* A lane's standing buffers for inputs and for results are each half of its memory. What
 * is larger gets a buffer of its own, with half as much again to spare. */
static size_t outsize_bytes(size_t bytes)
{
    if (bytes == 0)
        return 0;
    const GpuStart *gpu = lane_pool_outcome();
    size_t standing = gpu->pinned / (size_t)gpu->lane_count / 2;
    return bytes > standing ? size_add(bytes, bytes / 2) : 0;
}

Footprint batch_need(const Job *job)
{
    size_t file = job->file_in_lane ? job->item.input.size : 0;
    Footprint need = job->peak;
    need.bytes[FOR_FILE] -= file;
    need.bytes[FOR_LANE_INPUT] = outsize_bytes(size_add(file, job->lane_pixels));
    need.bytes[FOR_LANE_RESULT] = outsize_bytes(job->lane_results);
    return need;
}

static void measure_lane_needs(Job *job, Outputs rest)
{
    job->lane_pixels = job->lane_results = 0;
    for (int i = 0; i < rest.count; i++) {
        const Output *output = rest.at[i];
        if (output->target.format == &format_none)
            continue;
        const Route *route = &output->route;
        bool shrinks = route_encodes_on_gpu(route) && !encoding_may_give_pixels(&route->encoding);
        size_t divisor = shrinks ? USUAL_COMPRESSION : 1;
        job->lane_results = size_add(job->lane_results, lane_bytes(output->plan->result) / divisor);
    }
    while (rest.count > 0) {
        Outputs group = take_same_decode(&rest);
        if (!group.at[0]->route.decodes_on_gpu)
            job->lane_pixels = size_add(job->lane_pixels, lane_bytes(shared_shape(group)));
    }
}

bool batch_find_room(Worker *worker, const Batch *batch, Job *job, Outputs outputs,
                     uint8_t **pixels)
{
    measure_lane_needs(job, outputs);
    if (outputs.at[0]->route.decodes_on_gpu && !job->file_in_lane) {
        job->file_in_lane = true;
        return false;
    }
    if (!worker_try_reserve(worker, batch_need(job)))
        return false;
    if (job->lane_pixels == 0)
        return true;
    *pixels = lane_reserve(worker->lane, job->lane_pixels);
    if (*pixels)
        return true;
    /* A lane grows only while it is empty, so the next try keeps the file out of it. */
    job->avoids_lane = batch->count == 0 && !job->file_in_lane;
    job->file_in_lane = false;
    return false;
}

LaneTask batch_task_for(const Job *job, const Output *output, Outputs group, const uint8_t *pixels)
{
    return (LaneTask){.plan = output->plan,
                      .decode = shared_request(group),
                      .input = output->route.decodes_on_gpu ? decode_describe(&job->probe)
                                                            : (CodedInput){0},
                      .pixels = pixels,
                      .encoding = output->route.encoding};
}

static void ask_for_results(const Output *output, LaneTask *task)
{
    task->drops_result = output->target.format == &format_none;
    task->wants_sums = output->measures.asked & MEASURE_SUMS;
    task->thumbnail_plan = output->thumbnail_plan;
}

static void add_tasks(Worker *worker, Batch *batch, Job *job, Outputs group, const uint8_t *pixels)
{
    for (int i = 0; i < group.count; i++) {
        Output *output = group.at[i];
        batch->tasks[batch->task_count] = batch_task_for(job, output, group, pixels);
        ask_for_results(output, &batch->tasks[batch->task_count]);
        batch->owners[batch->task_count++] = (TaskOwner){job, output};
        batch->is_closed |= !lane_admit(worker->lane, batch->tasks, batch->task_count);
    }
}

static void decode_and_add_tasks(Worker *worker, Batch *batch, Job *job, Outputs rest,
                                 uint8_t *pixels)
{
    while (rest.count > 0) {
        Outputs group = take_same_decode(&rest);
        Shape shape = shared_shape(group);
        if (!pixels) {
            worker->stats.decodes += job->item.path != NULL;
            add_tasks(worker, batch, job, group, NULL);
            continue;
        }
        Error err;
        if (decode_into(worker, job, group, &(Image){pixels, lane_stride(shape), shape}, &err))
            add_tasks(worker, batch, job, group, pixels);
        else
            outputs_fail(worker, job, group, &err);
        pixels += lane_bytes(shape);
    }
}

void batch_note_delay(Batch *batch, double seconds)
{
    if (batch->count == 0)
        return;
    batch->delay_seconds += seconds;
    batch->is_closed |= batch->delay_seconds > MAX_HOST_SECONDS;
}

static void note_host_work(Batch *batch, const Cost *cost)
{
    if (cost->moves_decoding)
        batch->delay_seconds = 0;
    else
        batch_note_delay(batch, cost->fixed);
    if (!cost->moves_encoding)
        batch->encoding_seconds += cost->fixed;
    batch->is_closed |= batch->encoding_seconds > MAX_HOST_SECONDS;
}

bool batch_add(Worker *worker, Batch *batch, Job *job)
{
    Output *storage[MAX_VARIANTS];
    Outputs outputs = pending_outputs(job, storage);
    uint8_t *pixels = NULL;
    if (!batch_find_room(worker, batch, job, outputs, &pixels))
        return false;
    item_close(&job->item);
    decode_and_add_tasks(worker, batch, job, outputs, pixels);

    if (batch->count++ == 0) {
        size_t part = run_items_left(worker->run) / (size_t)lane_pool_outcome()->lane_count + 1;
        batch->fair_count = (int)min_size(part, LANE_MAX_TASKS);
    }
    note_host_work(batch, &job->cost);
    batch->is_slow |= job_is_slow_on_lane(job);
    /* The worker's buffer holds one file, so the next job would overwrite this one's. */
    batch->is_closed |= !job->file_in_lane;
    batch->is_closed |= batch->count >= batch->fair_count && batch->backlog.due == 0;
    batch->is_closed |= batch->count == batch->capacity - 1;
    return true;
}
