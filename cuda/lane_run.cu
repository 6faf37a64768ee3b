/* Fits a gathered batch into the lane's buffers, runs it and hands out the results. */
#include "check.cuh"
#include "core/clock.h"
#include "lane.cuh"
#include "send.cuh"
#include "tasks.cuh"

namespace {

/* The tasks from the front of a batch that run together. */
struct Run {
    LaneTask *tasks;
    int count;
    Bytes inputs; /* mirrored at the arena's start */
    OutboxLayout layout;
};

/* The part of the inbox that the run reads, which after a split is not all of it. */
Bytes find_inputs(const Lane *lane, const Run *run)
{
    const uint8_t *inbox = pinned_current(lane->inbox).host;
    size_t begin = lane->reserved, end = 0;
    for (int i = 0; i < run->count; i++) {
        Bytes input = task_input(&run->tasks[i]);
        if (!input.data)
            continue;
        size_t at = input.data - inbox;
        begin = min_size(begin, at - at % INPUT_ALIGNMENT);
        end = max_size(end, round_up(at + input.size + READ_SLACK, INPUT_ALIGNMENT));
    }
    return end ? Bytes{inbox + begin, end - begin} : Bytes{inbox, 0};
}

/* Records the run, and says what it needs. False: it cannot run as things stand. */
bool try_recording(Lane *lane, Run *run, LaneSizes *needs)
{
    const Pinned &staging = pinned_current(lane->staging), &outbox = pinned_current(lane->outbox);
    tasks_lay_out(run->tasks, run->count, &run->layout);
    run->inputs = find_inputs(lane, run);
    size_t mirror = run->inputs.size;
    *needs = {0, 0, run->layout.coded_at, 0};
    if (needs->outbox > outbox.size)
        return false;

    /* A recording that cannot run still counts what it needs, so that the arena grows in one step.
     * Any address but NULL will do for that. */
    bool has_arena = mirror + staging.size <= lane->arena.size;
    uint8_t *base = has_arena ? lane->arena.memory : staging.device;
    BatchMemory memory = {base + mirror, has_arena ? lane->arena.size - mirror : 0, staging.host,
                          staging.size};
    Inputs inputs = {run->inputs.data, base};
    TaskGroup group = {run->tasks, run->count, inputs, &outbox, &run->layout, &lane->timings};
    batch_begin(lane->batch, &memory);
    bool recorded = tasks_record(lane->batch, &group);
    needs->staging = batch_needs(lane->batch).staging;
    needs->arena = mirror + batch_needs(lane->batch).arena;
    return recorded && needs->arena <= lane->arena.size;
}

/* Grows one buffer that fell short. False: none did, or there is no more memory. */
bool grow_towards(Lane *lane, const LaneSizes &needs)
{
    if (needs.outbox > pinned_current(lane->outbox).size)
        return lane_grow_pinned(lane, &lane->outbox, needs.outbox);
    if (needs.staging > pinned_current(lane->staging).size)
        return lane_grow_pinned(lane, &lane->staging, size_mul(needs.staging, 2));
    if (needs.arena <= lane->arena.size)
        return false;
    lane->late_allocations += lane->batches > 0;
    lane->grew_arena = true;
    return arena_grow(&lane->arena, needs.arena);
}

/* A batch of several pictures is split sooner than take more than the lane's usual buffers. */
bool is_ordinary(const Lane *lane, const LaneSizes &needs)
{
    return needs.outbox <= pinned_current(lane->outbox).size &&
           needs.staging <= pinned_current(lane->staging).size &&
           needs.arena <= arena_batch_limit(&lane->arena);
}

/* Records as many of the run's tasks as fit. False: not even the first does. */
bool record_what_fits(Lane *lane, Run *run)
{
    LaneSizes needs;
    while (!try_recording(lane, run, &needs)) {
        if ((run->count == 1 || is_ordinary(lane, needs)) && grow_towards(lane, needs))
            continue;
        if (run->count == 1)
            return false;
        run->count = run->count * 2 / 3;
    }
    /* The needs are those of all the pictures together, so their mean stands for one. */
    LaneSizes *largest = &lane->largest_need;
    largest->staging = max_size(largest->staging, needs.staging / run->count);
    largest->arena = max_size(largest->arena, needs.arena / run->count);
    return true;
}

void count_batch(Lane *lane)
{
    lane->pinned_reuses += lane->batches > 0 && !lane->grew_pinned;
    lane->arena_reuses += lane->batches > 0 && !lane->grew_arena;
    lane->grew_pinned = lane->grew_arena = false;
    lane->batches++;
}

bool execute(Lane *lane, Bytes inputs, Error *err)
{
    count_batch(lane);
    if (batch_time_upload(lane->batch, &lane->timings.upload, lane->stream, err) &&
        cuda_ok(cudaMemcpyAsync(lane->arena.memory, inputs.data, inputs.size,
                                cudaMemcpyHostToDevice, lane->stream),
                "uploading a batch", err) &&
        batch_upload(lane->batch, lane->stream, err) &&
        batch_replay(lane->batch, lane->stream, err))
        return batch_finish(lane->batch, lane->stream, err);
    /* The kernels that did start have to end before the caller reuses their memory. */
    release_quietly(cudaStreamSynchronize(lane->stream));
    return false;
}

const Outcome *outcomes_of(const Lane *lane)
{
    return reinterpret_cast<const Outcome *>(pinned_current(lane->outbox).host);
}

/* Fetches as much of the coded data as the outbox holds. */
bool fetch_coded(Lane *lane, const Run *run, Error *err)
{
    const Pinned &outbox = pinned_current(lane->outbox);
    size_t at = run->layout.coded_at, size = 0;
    for (int i = 0; i < run->count; i++)
        size = max_size(size, outcomes_of(lane)[i].coded.end);
    gpu_trace_begin("download");
    double began = clock_now();
    bool fetched = send_fetch(outbox.host + at, run->layout.coded, min_size(size, outbox.size - at),
                              lane->stream, err);
    lane->timings.download += clock_now() - began;
    gpu_trace_end();
    return fetched;
}

/* Hands out the results, up to the first whose coded data did not fit, and returns how many. */
int collect(Lane *lane, const Run *run)
{
    const Pinned &outbox = pinned_current(lane->outbox);
    size_t blocks = 0, coded_bytes = 0;
    int done = 0;
    for (; done < run->count; done++) {
        LaneTask *task = &run->tasks[done];
        const Outcome &outcome = outcomes_of(lane)[done];
        Shape shape = task->plan->result;
        size_t size = lane_bytes(shape);
        task->declined = outcome.declined;
        if (task->declined)
            continue;
        if (task->encoding.kind != ENCODING_NONE) {
            size = outcome.coded.end - outcome.coded.begin;
            blocks += jpeg_block_count(shape, task->encoding.subsample);
            coded_bytes += size;
            if (run->layout.coded_at + outcome.coded.end > outbox.size)
                break;
            task->coded = {outbox.host + run->layout.coded_at + outcome.coded.begin, size};
        } else {
            task->result = {outbox.host + run->layout.pixels_at[done], lane_stride(shape), shape};
        }
        lane->largest_need.outbox = max_size(lane->largest_need.outbox, size);
    }
    if (blocks)
        lane->coded_bytes_a_block = static_cast<double>(coded_bytes) / static_cast<double>(blocks);
    return done;
}

} // namespace

int lane_run(Lane *lane, LaneTask *tasks, int count, Error *err)
{
    if (!cuda_ok(cudaSetDevice(lane->card->ordinal), "choosing the card", err))
        return 0;
    Run run = {tasks, min_int(count, LANE_MAX_TASKS), {}, {}};
    while (record_what_fits(lane, &run)) {
        if (!execute(lane, run.inputs, err) || !fetch_coded(lane, &run, err)) {
            if (err->kind != ERR_MEMORY)
                return 0;
            /* The card works, but a kernel that is loaded at its first launch found no room. */
            arena_give_way(&lane->arena);
            if (run.count == 1)
                break;
            run.count /= 2;
            continue;
        }
        if (int done = collect(lane, &run))
            return done;
        run.count = 1;
        if (!lane_grow_pinned(lane, &lane->outbox,
                              run.layout.coded_at + outcomes_of(lane)->coded.end))
            break;
    }
    /* A card that is lost refuses memory too, and must not pass for a full one. */
    if (!cuda_ok(cudaStreamSynchronize(lane->stream), "taking memory", err))
        return 0;
    tasks[0].declined = true;
    return 1;
}
