/* Gathers jobs in a lane's memory. */
#include "sched/batch.h"

#include <stdlib.h>

#include "sched/host.h"
#include "sched/lane_pool.h"

/* A batch closes once it holds this much work for the host, which other workers could be doing. */
static const double MAX_HOST_SECONDS = 0.005;

/* A larger file that the host decodes stays out of pinned memory, and closes its batch. */
enum { SMALL_FILE_BYTES = 256 << 10 };

/* For the budget, a JPEG is taken to be this many times smaller than its pixels. */
enum { JPEG_COMPRESSION = 8 };

/* Where a job lies in the lane: its decoded pixels, if the host decodes it, and then its file. */
typedef struct {
    size_t pixel_bytes;
    bool holds_file; /* otherwise the worker's buffer does */
    size_t input_bytes, result_bytes;
} Seat;

Batch *batch_create(void)
{
    Batch *batch = calloc(1, sizeof *batch);
    for (int i = 0; batch && i < LANE_MAX_TASKS; i++)
        batch->jobs[i] = &batch->storage[i];
    return batch;
}

bool batch_suits(const Run *run, const Job *job)
{
    if (job->decodes_on_gpu)
        return true;
    if (run->params->backend == BACKEND_CUDA)
        return job->plan->op_count > 0 || job->codes_on_gpu;
    return cost_favours_gpu(&job->cost);
}

/* A file that has not been looked at is expected to be a JPEG that the lane decodes. */
static Seat seat_for(const Job *job)
{
    Seat seat = {.holds_file = true};
    if (job->plan && !job->decodes_on_gpu) {
        seat.pixel_bytes = lane_bytes(job->plan->decoded);
        seat.holds_file = job->size <= SMALL_FILE_BYTES;
    }
    seat.input_bytes = size_add(seat.pixel_bytes, seat.holds_file ? job->size : 0);
    if (job->plan)
        seat.result_bytes =
            lane_bytes(job->plan->result) / (job->codes_on_gpu ? JPEG_COMPRESSION : 1);
    return seat;
}

/* A lane's standing buffers for inputs and for results are each a third of its memory or more. What
 * is larger gets a buffer of its own, with half as much again to spare. */
static size_t outsize_bytes(size_t bytes)
{
    const GpuStart *gpu = lane_pool_outcome();
    size_t standing = gpu->pinned / (size_t)gpu->lane_count / 3;
    return bytes > standing ? size_add(bytes, bytes / 2) : 0;
}

/* It includes what the CPU would need, since the lane may decline the job, and a worker that holds
 * a batch cannot wait for memory. */
static Footprint need_for(const Job *job, Seat seat)
{
    Footprint need = job->peak;
    need.bytes[FOR_FILE] -= seat.holds_file ? job->size : 0;
    need.bytes[FOR_LANE_INPUT] = outsize_bytes(seat.input_bytes);
    need.bytes[FOR_LANE_RESULT] = outsize_bytes(seat.result_bytes);
    return need;
}

/* Runs the batch first, and then waits for memory, if it has to. NULL leaves the job to the CPU. */
static uint8_t *take_seat(Worker *worker, Batch *batch, const Job *job, Seat seat)
{
    Footprint need = need_for(job, seat);
    if (footprint_total(need) > worker->run->budget.limit)
        return NULL;
    if (worker_try_cover(worker, need)) {
        uint8_t *memory = lane_reserve(worker->lane, seat.input_bytes);
        if (memory || batch->count == 0)
            return memory;
    }
    batch_run(worker, batch);
    if (!worker->lane)
        return NULL;
    worker_cover(worker, need);
    return lane_reserve(worker->lane, seat.input_bytes);
}

static bool load(Worker *worker, Job *job, Seat seat, uint8_t *memory, Error *err)
{
    if (seat.holds_file)
        return job_load(worker, job, memory + seat.pixel_bytes, err);
    return job_is_in_buffer(worker, job) || job_load_into_buffer(worker, job, err);
}

/* Whether a job that was loaded at `taken` can stay there. */
static bool can_stay(Worker *worker, const Job *job, Seat taken)
{
    Seat wanted = seat_for(job);
    Footprint need = need_for(job, wanted);
    return wanted.pixel_bytes == taken.pixel_bytes && wanted.holds_file == taken.holds_file &&
           worker_try_cover(worker, need);
}

static bool make_task(Worker *worker, Job *job, uint8_t *memory, LaneTask *task, Error *err)
{
    *task = (LaneTask){.plan = job->plan,
                       .scan = job->decodes_on_gpu ? &job->probe.scan : NULL,
                       .encoding = encode_describe(&job->target)};
    if (task->scan || !job->entry.input)
        return true;
    Shape shape = job->plan->decoded;
    Image pixels = {.stride = lane_stride(shape), .shape = shape};
    task->pixels = pixels.pixels = memory;
    return host_decode(worker, job, &pixels, err);
}

/* Counts in the job whose task has just been made, and runs the batch if that fills it. */
static void admit(Worker *worker, Batch *batch, Job **slot, Seat seat)
{
    Job *job = *slot;
    job_close_input(job);
    if (batch->count == 0) {
        size_t part = run_unclaimed(worker->run) / (size_t)lane_pool_outcome()->lane_count + 1;
        batch->fair_count = (int)min_size(part, LANE_MAX_TASKS);
    }
    if (!job->decodes_on_gpu || !job->codes_on_gpu)
        batch->host_seconds += job->cost.fixed;
    batch->expects_file = seat.holds_file;
    bool has_room = lane_admit(worker->lane, &batch->tasks[batch->count]);
    *slot = batch->jobs[batch->count];
    batch->jobs[batch->count++] = job;

    if (!has_room || !seat.holds_file || batch->count == batch->fair_count ||
        batch->host_seconds > MAX_HOST_SECONDS)
        batch_run(worker, batch);
}

/* What a file needs is known only once it has been read. If its seat then turns out to be wrong, it
 * is read again into the right one. */
bool batch_add(Worker *worker, Batch *batch, Job **slot)
{
    Job *job = *slot;
    Error err;
    for (;;) {
        Seat seat = seat_for(job);
        uint8_t *memory = take_seat(worker, batch, job, seat);
        if (!memory)
            return false;
        if (!load(worker, job, seat, memory, &err))
            break;
        bool suits = batch_suits(worker->run, job);
        if (suits && can_stay(worker, job, seat)) {
            if (!make_task(worker, job, memory, &batch->tasks[batch->count], &err))
                break;
            admit(worker, batch, slot, seat);
            return true;
        }
        lane_unreserve(worker->lane);
        if (!suits)
            return false;
    }
    lane_unreserve(worker->lane);
    job_fail(worker, job, &err);
    return true;
}
