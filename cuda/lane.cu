/* Gathers a batch in pinned memory, fits it into the lane's buffers and runs it. */
#include "lane.cuh"

#include "check.cuh"
#include "jpeg/decode.cuh"
#include "tasks.cuh"

namespace {

/* Enough for a texture, so that pixels can be used where they land. */
constexpr size_t INPUT_ALIGNMENT = 512;

/* A photograph at quality 85 takes about half of this. */
constexpr double FIRST_GUESS_BYTES_A_BLOCK = 16;
constexpr double OUTPUT_MARGIN = 1.25;

/* The tasks from the front of a batch that run together, and where their data lies. */
struct Run {
    LaneTask *tasks;
    int count;
    Bytes inputs;
    OutboxLayout layout;
};

Bytes input_of(const LaneTask *task)
{
    if (task->scan)
        return task->scan->data;
    Shape shape = task->plan->decoded;
    return {task->pixels, task->pixels ? lane_stride(shape) * shape.height : 0};
}

/* The stretch of the inbox that holds these tasks' inputs. */
Bytes span_inputs(const Lane *lane, const LaneTask *tasks, int count)
{
    const uint8_t *inbox = pinned_current(lane->inbox).host;
    size_t begin = SIZE_MAX, end = 0;
    for (int i = 0; i < count; i++) {
        Bytes input = input_of(&tasks[i]);
        if (!input.data)
            continue;
        size_t at = input.data - inbox;
        begin = min_size(begin, at - at % INPUT_ALIGNMENT);
        end = max_size(end, round_up(at + input.size + READ_SLACK, INPUT_ALIGNMENT));
    }
    return end ? Bytes{inbox + begin, end - begin} : Bytes{inbox, 0};
}

bool grow_pinned(Lane *lane, PinnedBuffer *buffer, size_t size)
{
    lane->late_allocations += lane->batches > 0;
    lane->grew_pinned = true;
    return cudaSetDevice(lane->ordinal) == cudaSuccess &&
           pinned_grow(buffer, size, &lane->ledgers->pinned);
}

/* Records the run, and says what it needs. False: it cannot run as things stand. */
bool try_recording(Lane *lane, Run *run, LaneSizes *needs)
{
    const Pinned &staging = pinned_current(lane->staging), &outbox = pinned_current(lane->outbox);
    run->inputs = span_inputs(lane, run->tasks, run->count);
    tasks_lay_out(run->tasks, run->count, &run->layout);
    *needs = {0, 0, run->layout.coded_at, run->inputs.size + staging.size};
    if (needs->outbox > outbox.size || needs->arena > lane->arena.size)
        return false;

    BatchMemory memory = {lane->arena.memory + run->inputs.size,
                          lane->arena.size - run->inputs.size, staging.host, staging.size};
    Inputs inputs = {run->inputs.data, lane->arena.memory};
    TaskGroup group = {run->tasks, run->count, inputs, &outbox, &run->layout, &lane->timings};
    batch_begin(lane->batch, &memory);
    bool recorded = tasks_record(lane->batch, &group);
    needs->staging = batch_needs(lane->batch).staging;
    needs->arena = run->inputs.size + batch_needs(lane->batch).arena;
    return recorded && needs->arena <= lane->arena.size;
}

/* Grows one buffer that fell short. False: none did, or there is no more memory. */
bool grow_towards(Lane *lane, const LaneSizes &needs)
{
    if (needs.outbox > pinned_current(lane->outbox).size)
        return grow_pinned(lane, &lane->outbox, needs.outbox);
    if (needs.staging > pinned_current(lane->staging).size)
        return grow_pinned(lane, &lane->staging, size_mul(needs.staging, 2));
    if (needs.arena <= lane->arena.size)
        return false;
    lane->late_allocations += lane->batches > 0;
    lane->grew_arena = true;
    return arena_grow(&lane->arena, needs.arena, &lane->ledgers->device);
}

/* Records as many of the run's tasks as fit. False: not even the first does. */
bool record_what_fits(Lane *lane, Run *run)
{
    if (run->tasks[0].scan && run->tasks[0].scan->data.size > MAX_SCAN_BYTES)
        return false;
    for (int i = 1; i < run->count; i++)
        if (run->tasks[i].scan && run->tasks[i].scan->data.size > MAX_SCAN_BYTES)
            run->count = i;

    LaneSizes needs;
    while (!try_recording(lane, run, &needs)) {
        if (run->count > 1 && lane->arena.memory)
            run->count = run->count * 2 / 3;
        else if (!grow_towards(lane, needs))
            return false;
    }
    /* A share stands in for each picture's need: a batch only fills a buffer because it is there.
     */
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

bool execute(Lane *lane, const Run *run, Error *err)
{
    count_batch(lane);
    if (batch_time_upload(lane->batch, &lane->timings.upload, lane->stream, err) &&
        cuda_ok(cudaMemcpyAsync(lane->arena.memory, run->inputs.data, run->inputs.size,
                                cudaMemcpyHostToDevice, lane->stream),
                "uploading a batch", err) &&
        batch_upload(lane->batch, lane->stream, err) &&
        batch_replay(lane->batch, lane->stream, err))
        return batch_finish(lane->batch, lane->stream, err);
    /* What did start must not go on using memory that the caller is about to reuse. */
    release_quietly(cudaStreamSynchronize(lane->stream));
    return false;
}

const Outcome *outcomes_of(const Lane *lane)
{
    return reinterpret_cast<const Outcome *>(pinned_current(lane->outbox).host);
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
        size_t size = lane_stride(shape) * shape.height;
        task->declined = outcome.declined;
        if (task->declined)
            continue;
        if (task->quality) {
            size = outcome.coded.end - outcome.coded.begin;
            blocks += jpeg_block_count(shape, task->subsample);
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

size_t expected_output(const Lane *lane, const LaneTask *task)
{
    Shape shape = task->plan->result;
    if (!task->quality)
        return lane_stride(shape) * shape.height;
    auto blocks = static_cast<double>(jpeg_block_count(shape, task->subsample));
    return static_cast<size_t>(blocks * lane->coded_bytes_a_block * OUTPUT_MARGIN);
}

Pinned carve(Pinned *from, size_t size)
{
    Pinned part = {from->host, from->device, size};
    *from = {from->host + size, from->device + size, from->size - size};
    return part;
}

} // namespace

uint8_t *lane_reserve(Lane *lane, size_t size)
{
    size_t padded = round_up(min_size(size, SIZE_MAX / 2) + READ_SLACK, INPUT_ALIGNMENT);
    if (padded > pinned_current(lane->inbox).size - lane->reserved &&
        (lane->reserved || !grow_pinned(lane, &lane->inbox, padded)))
        return nullptr;
    lane->largest_need.inbox = max_size(lane->largest_need.inbox, padded);
    lane->reserved_before_last = lane->reserved;
    lane->reserved += padded;
    return pinned_current(lane->inbox).host + lane->reserved_before_last;
}

void lane_unreserve(Lane *lane)
{
    lane->reserved = lane->reserved_before_last;
}

bool lane_admit(Lane *lane, const LaneTask *task)
{
    size_t footprint = task_footprint(task), output = expected_output(lane, task);
    lane->expected.arena += footprint;
    lane->expected.outbox += output;
    size_t outbox_size = pinned_current(lane->outbox).size;
    size_t mirrors =
        pinned_current(lane->inbox).size + pinned_current(lane->staging).size + outbox_size;
    /* The next picture is taken to be like this one. */
    return ++lane->admitted < LANE_MAX_TASKS && lane->expected.outbox + output <= outbox_size &&
           mirrors + lane->expected.arena + footprint <=
               max_size(lane->arena.size, lane->arena.standing_size);
}

int lane_run(Lane *lane, LaneTask *tasks, int count, Error *err)
{
    if (!cuda_ok(cudaSetDevice(lane->ordinal), "choosing the card", err))
        return 0;
    Run run = {tasks, min_int(count, LANE_MAX_TASKS), {}, {}};
    while (record_what_fits(lane, &run)) {
        if (!execute(lane, &run, err))
            return 0;
        if (int done = collect(lane, &run))
            return done;
        run.count = 1;
        if (!grow_pinned(lane, &lane->outbox, run.layout.coded_at + outcomes_of(lane)->coded.end))
            break;
    }
    tasks[0].declined = true;
    return 1;
}

void lane_reset(Lane *lane)
{
    Ledgers *ledgers = lane->ledgers;
    pinned_trim(&lane->inbox, lane->largest_need.inbox, &ledgers->pinned);
    pinned_trim(&lane->staging, lane->largest_need.staging, &ledgers->pinned);
    pinned_trim(&lane->outbox, lane->largest_need.outbox, &ledgers->pinned);
    arena_trim(&lane->arena, lane->largest_need.arena, &ledgers->device);
    lane->reserved = lane->reserved_before_last = 0;
    lane->admitted = 0;
    lane->expected = lane->largest_need = {};
}

void lane_trim(Lane *lane)
{
    pinned_free(&lane->inbox.outsize, &lane->ledgers->pinned);
    pinned_free(&lane->staging.outsize, &lane->ledgers->pinned);
    pinned_free(&lane->outbox.outsize, &lane->ledgers->pinned);
}

bool lane_open(Lane *lane, int ordinal, Ledgers *ledgers, Pinned pinned, LaneSizes sizes,
               bool timed, Error *err)
{
    *lane = {};
    lane->ordinal = ordinal;
    lane->ledgers = ledgers;
    lane->inbox.standing = carve(&pinned, sizes.inbox);
    lane->staging.standing = carve(&pinned, sizes.staging);
    lane->outbox.standing = carve(&pinned, sizes.outbox);
    lane->arena.standing_size = sizes.arena;
    lane->coded_bytes_a_block = FIRST_GUESS_BYTES_A_BLOCK;
    lane->batch = batch_create(timed);
    if (!lane->batch)
        return error_out_of_memory(err);
    if (!cuda_ok(cudaSetDevice(ordinal), "choosing the card", err) ||
        !cuda_ok(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking),
                 "creating a stream", err))
        return false;
    return arena_grow(&lane->arena, sizes.arena, &ledgers->device) ||
           error_set(err, ERR_MEMORY, "GPU %d has too little free memory", ordinal);
}

void lane_close(Lane *lane)
{
    release_quietly(cudaSetDevice(lane->ordinal));
    batch_destroy(lane->batch);
    if (lane->stream)
        release_quietly(cudaStreamDestroy(lane->stream));
    lane_trim(lane);
    arena_free(&lane->arena, &lane->ledgers->device);
}
