/* Fits a gathered batch into the lane's buffers, runs it and hands out the results. */
#include "check.cuh"
#include "core/clock.h"
#include "lane.cuh"
#include "send.cuh"
#include "tasks.cuh"

namespace {

/* The tasks from the front of a batch that fit the lane's buffers, and so run together. */
struct BatchPart {
    LaneTask *tasks;
    int count;
    Bytes inputs;
    uint8_t *mirror; /* of the inputs, in the arena */
    OutboxLayout layout;
};

/* The range of the inbox that this part of the batch reads. */
Bytes find_inputs(const Lane *lane, const BatchPart *part)
{
    const uint8_t *inbox = pinned_current(lane->inbox).host;
    size_t begin = lane->reserved, end = 0;
    for (int i = 0; i < part->count; i++) {
        Bytes input = task_input(&part->tasks[i]);
        if (!input.data)
            continue;
        size_t at = input.data - inbox;
        begin = min_size(begin, at - at % INPUT_ALIGNMENT);
        end = max_size(end, round_up(at + input.size + READ_SLACK, INPUT_ALIGNMENT));
    }
    return end ? Bytes{inbox + begin, end - begin} : Bytes{inbox, 0};
}

/* Records the part in what follows the arena's `resident` bytes, and says what it needs. False: it
 * cannot run as things stand. */
bool record_behind(Lane *lane, size_t resident, BatchPart *part, LaneSizes *needs)
{
    const Pinned &outbox = pinned_current(lane->outbox);
    tasks_lay_out(part->tasks, part->count, &part->layout);
    part->inputs = find_inputs(lane, part);
    size_t mirror = part->inputs.size;
    *needs = {0, part->layout.coded_at, 0};
    if (needs->outbox > outbox.size)
        return false;

    /* A recording that cannot run still counts what it needs, so that the arena grows in one step.
     * Any address but NULL will do for that. */
    size_t room = lane->arena.size - resident;
    bool has_arena = mirror < room;
    part->mirror = has_arena ? lane->arena.memory + resident : outbox.device;
    RecorderMemory memory = {part->mirror + mirror, has_arena ? room - mirror : 0,
                             outbox.host,           outbox.size,
                             lane->arena.memory,    resident};
    Inputs inputs = {part->inputs.data, part->mirror};
    TaskGroup group = {part->tasks, part->count, inputs, &outbox, &part->layout, &lane->timings};
    recorder_begin(lane->recorder, &memory);
    bool recorded = tasks_record(lane->recorder, &group);
    /* Recording stops where staging runs out, so the rest of that need is a guess. */
    size_t staging = recorder_needs(lane->recorder).staging;
    needs->outbox = max_size(needs->outbox, staging > outbox.size ? size_mul(staging, 2) : staging);
    needs->arena = mirror + recorder_needs(lane->recorder).arena;
    return recorded && needs->arena <= room;
}

/* Resident tables get a part of the arena's headroom, unless the batch needs that. The arena only
 * grows after the second try, so they are always forgotten before it loses its contents. */
bool try_recording(Lane *lane, BatchPart *part, LaneSizes *needs)
{
    constexpr size_t RESIDENT_PARTS = 16;
    size_t resident = lane->arena.size / RESIDENT_PARTS / INPUT_ALIGNMENT * INPUT_ALIGNMENT;
    if (record_behind(lane, resident, part, needs))
        return true;
    bool needs_that_part = resident && needs->arena > lane->arena.size - resident;
    return needs_that_part && record_behind(lane, 0, part, needs);
}

/* Grows one buffer that fell short. False: none did, or there is no more memory. */
bool grow_towards(Lane *lane, const LaneSizes &needs)
{
    if (needs.outbox > pinned_current(lane->outbox).size)
        return lane_grow_pinned(lane, &lane->outbox, needs.outbox);
    if (needs.arena <= lane->arena.size)
        return false;
    lane->late_allocations += lane->batches > 0;
    lane->grew_arena = true;
    return arena_grow(&lane->arena, needs.arena, size_mul(needs.arena, lane->foreseen_growth));
}

/* A batch of several pictures has to fit the lane's usual buffers, or it is split. */
bool is_ordinary(const Lane *lane, const LaneSizes &needs)
{
    return needs.outbox <= pinned_current(lane->outbox).size &&
           needs.arena <= arena_batch_limit(&lane->arena);
}

/* Records as many of the part's tasks as fit. False: not even the first does. */
bool record_what_fits(Lane *lane, BatchPart *part)
{
    LaneSizes needs;
    while (!try_recording(lane, part, &needs)) {
        if ((part->count == 1 || is_ordinary(lane, needs)) && grow_towards(lane, needs))
            continue;
        if (part->count == 1)
            return false;
        part->count = part->count * 2 / 3;
    }
    /* The needs are those of all the pictures together, so their mean stands for one. */
    LaneSizes *largest = &lane->largest_need;
    largest->outbox = max_size(largest->outbox, needs.outbox / part->count);
    largest->arena = max_size(largest->arena, needs.arena / part->count);
    return true;
}

void count_batch(Lane *lane)
{
    lane->pinned_reuses += lane->batches > 0 && !lane->grew_pinned;
    lane->arena_reuses += lane->batches > 0 && !lane->grew_arena;
    lane->grew_pinned = lane->grew_arena = false;
    lane->batches++;
}

bool execute(Lane *lane, const BatchPart *part, Error *err)
{
    count_batch(lane);
    if (recorder_time_upload(lane->recorder, &lane->timings.upload, lane->stream, err) &&
        cuda_ok(cudaMemcpyAsync(part->mirror, part->inputs.data, part->inputs.size,
                                cudaMemcpyHostToDevice, lane->stream),
                "uploading a batch", err) &&
        recorder_upload(lane->recorder, lane->stream, err) &&
        recorder_replay(lane->recorder, lane->stream, err))
        return recorder_finish(lane->recorder, lane->stream, err);
    /* The kernels that did start have to end before the caller reuses their memory. */
    release_quietly(cudaStreamSynchronize(lane->stream));
    return false;
}

const Outcome *outcomes_of(const Lane *lane)
{
    return reinterpret_cast<const Outcome *>(pinned_current(lane->outbox).host);
}

/* Fetches as much of the coded data as the outbox holds. */
bool fetch_coded(Lane *lane, const BatchPart *part, Error *err)
{
    const Pinned &outbox = pinned_current(lane->outbox);
    size_t at = part->layout.coded_at, size = 0;
    for (int i = 0; i < part->count; i++)
        size = max_size(size, outcomes_of(lane)[i].coded.end);
    gpu_trace_begin("download");
    double began = clock_now();
    bool fetched = send_fetch(outbox.host + at, part->layout.coded,
                              min_size(size, outbox.size - at), lane->stream, err);
    lane->timings.download += clock_now() - began;
    gpu_trace_end();
    return fetched;
}

/* The coded data of one kind in a batch. */
struct CodedTally {
    size_t expected, found;
};

void learn_coded_sizes(Lane *lane, const BatchPart *part)
{
    CodedTally tallies[ENCODING_KIND_COUNT] = {};
    for (int i = 0; i < part->count; i++) {
        const LaneTask *task = &part->tasks[i];
        const CodedSpan &span = outcomes_of(lane)[i].coded;
        if (task->declined || task->encoding.kind == ENCODING_NONE)
            continue;
        tallies[task->encoding.kind].expected += task_expected_code(task);
        tallies[task->encoding.kind].found += span.end - span.begin;
    }
    for (int kind = 0; kind < ENCODING_KIND_COUNT; kind++)
        if (tallies[kind].expected)
            lane->coded_ratios[kind] = static_cast<double>(tallies[kind].found) /
                                       static_cast<double>(tallies[kind].expected);
}

void mark_declined(const Lane *lane, const BatchPart *part)
{
    bool is_doubtful = false;
    for (int i = 0; i < part->count; i++) {
        const Outcome &outcome = outcomes_of(lane)[i];
        if (!task_shares_file(part->tasks, i))
            is_doubtful = outcome.declined;
        bool is_coded = part->tasks[i].encoding.kind != ENCODING_NONE;
        part->tasks[i].declined =
            is_doubtful || (is_coded && outcome.coded.begin == outcome.coded.end);
    }
}

/* Hands out the results, up to the first whose coded data did not fit, and returns how many. */
int collect(Lane *lane, const BatchPart *part)
{
    const Pinned &outbox = pinned_current(lane->outbox);
    mark_declined(lane, part);
    learn_coded_sizes(lane, part);
    for (int i = 0; i < part->count; i++) {
        LaneTask *task = &part->tasks[i];
        if (task->declined)
            continue;
        task->sums = &outcomes_of(lane)[i].sums;
        task->thumbnail = outbox.host + part->layout.thumbnail_at[i];
        if (task->drops_result)
            continue;
        Shape shape = task->plan->result;
        size_t size = lane_bytes(shape);
        if (task->encoding.kind != ENCODING_NONE) {
            const CodedSpan &span = outcomes_of(lane)[i].coded;
            if (part->layout.coded_at + span.end > outbox.size)
                return i;
            size = span.end - span.begin;
            uint8_t *bytes = outbox.host + part->layout.coded_at + span.begin;
            if (outcomes_of(lane)[i].gave_pixels)
                task->result = {bytes, static_cast<size_t>(shape_row_bytes(shape)), shape};
            else
                task->coded = {bytes, size};
        } else {
            task->result = {outbox.host + part->layout.pixels_at[i], lane_stride(shape), shape};
        }
        lane->largest_need.outbox = max_size(lane->largest_need.outbox, size);
    }
    return part->count;
}

} // namespace

int lane_run(Lane *lane, LaneTask *tasks, int count, Error *err)
{
    if (!cuda_ok(cudaSetDevice(lane->card->ordinal), "choosing the card", err))
        return 0;
    BatchPart part = {tasks, min_int(count, LANE_MAX_TASKS), {}, nullptr, {}};
    while (record_what_fits(lane, &part)) {
        if (!execute(lane, &part, err) || !fetch_coded(lane, &part, err)) {
            if (err->kind != ERR_MEMORY)
                return 0;
            /* The card works, but a kernel that is loaded at its first launch found no room. */
            arena_give_way(&lane->arena);
            if (part.count == 1)
                break;
            part.count /= 2;
            continue;
        }
        if (int done = collect(lane, &part))
            return done;
        part.count = 1;
        if (!lane_grow_pinned(lane, &lane->outbox,
                              part.layout.coded_at + outcomes_of(lane)->coded.end))
            break;
    }
    /* A card that is lost refuses memory too, and must not pass for a full one. */
    if (!cuda_ok(cudaStreamSynchronize(lane->stream), "taking memory", err))
        return 0;
    tasks[0].declined = true;
    return 1;
}
