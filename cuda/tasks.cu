#include "tasks.cuh"

#include "decoders.cuh"
#include "encoders.cuh"
#include "ops/ops.cuh"
#include "replay.cuh"
#include "send.cuh"
#include "sums.cuh"

namespace {

static_assert(int{THUMBNAIL_SIDE} == LANE_ROW_ALIGNMENT, "a thumbnail's rows have no padding");

/* A picture on its way through its ops, which write to two buffers in turn. */
struct Progress {
    Image picture;
    uint8_t *buffers[2];
    int written;
    const Op *next, *end;
};

uint8_t *on_card(const Inputs &inputs, const uint8_t *host)
{
    return inputs.device + (host - inputs.host);
}

Image next_picture(Progress *progress, Shape shape)
{
    progress->picture = {progress->buffers[progress->written++ % 2], lane_stride(shape), shape};
    return progress->picture;
}

/* Gives the task its buffers, and the picture that its ops start from. */
void begin_task(Recorder *recorder, const TaskGroup *group, int index, Progress *all)
{
    const LaneTask *task = &group->tasks[index];
    Progress *progress = &all[index];
    *progress = {};
    bool follows = task_shares_decode(group->tasks, index);
    bool leads = index + 1 < group->count && task_shares_decode(group->tasks, index + 1);
    bool holds_decode = task_decodes(task) && !follows && !leads;
    if (!task_shares_result(group->tasks, index)) {
        size_t sizes[2];
        task_size_buffers(task, holds_decode, sizes);
        for (int i = 0; i < 2; i++)
            progress->buffers[i] = recorder_take<uint8_t>(recorder, sizes[i]);
        progress->next = task->plan->ops;
        progress->end = task->plan->ops + task->plan->op_count;
    }

    Shape shape = task_raw_shape(task);
    if (follows)
        progress->picture = all[index - 1].picture;
    else if (holds_decode)
        next_picture(progress, shape);
    else if (task_decodes(task))
        progress->picture = {recorder_take<uint8_t>(recorder, lane_bytes(shape)),
                             lane_stride(shape), shape};
    else if (task->pixels)
        progress->picture = {on_card(group->inputs, task->pixels), lane_stride(shape), shape};
}

OpWork apply(Progress *progress, const Op *op)
{
    Image in = progress->picture;
    return {op, in, next_picture(progress, op->out)};
}

/* Records one launch for each group of works that can share it. It reorders them. */
bool record_works(Recorder *recorder, OpWork *works, int count, Timings *timings)
{
    for (int first = 0, end = 0; first < count; first = end) {
        const Op *op = works[first].op;
        end = first + 1;
        for (int i = end; i < count; i++) {
            if (!ops_share_launch(op, works[i].op))
                continue;
            OpWork joining = works[i];
            works[i] = works[end];
            works[end++] = joining;
        }
        size_t mark = recorder_mark(recorder);
        if (!recorder_step(recorder, op_name(op->kind), &timings->ops[op->kind]) ||
            !ops_record(recorder, works + first, end - first))
            return false;
        recorder_release(recorder, mark);
    }
    return true;
}

bool record_decoding(Recorder *recorder, const TaskGroup *group, Progress *progress,
                     Outcome *outcomes)
{
    DecodeWork works[LANE_MAX_TASKS];
    DecodeView views[LANE_MAX_TASKS], *view = views;
    int count = 0;
    for (int i = 0; i < group->count; i++) {
        const LaneTask *task = &group->tasks[i];
        if (!task_decodes(task) || task_shares_decode(group->tasks, i))
            continue;
        if (count == 0 || !task_shares_file(group->tasks, i))
            works[count++] = {task->input, on_card(group->inputs, task->input.data.data), view, 0,
                              &outcomes[i].declined};
        *view++ = {&task->decode, progress[i].picture};
        works[count - 1].view_count++;
    }
    return !count || (recorder_step(recorder, "decode", &group->timings->decode) &&
                      decoders_record(recorder, works, count));
}

/* Cuts off what was decoded around each plan's region. */
bool record_trims(Recorder *recorder, const TaskGroup *group, Progress *progress)
{
    Op trims[LANE_MAX_TASKS];
    OpWork works[LANE_MAX_TASKS];
    int count = 0;
    for (int i = 0; i < group->count; i++) {
        const LaneTask *task = &group->tasks[i];
        if (!task_needs_trim(task) || task_shares_result(group->tasks, i))
            continue;
        Op *trim = &trims[count];
        *trim = {};
        trim->kind = OP_CANVAS;
        trim->in = progress[i].picture.shape;
        trim->out = task->plan->decoded;
        Rect raw = task_raw_rect(task), wanted = task->plan->decode.region;
        trim->canvas = {raw.x - wanted.x, raw.y - wanted.y, {}};
        works[count++] = apply(&progress[i], trim);
    }
    return record_works(recorder, works, count, group->timings);
}

/* Plans differ. Each round takes the pictures at the earliest stage, so like ops share launches. */
bool record_ops(Recorder *recorder, const TaskGroup *group, Progress *progress)
{
    for (;;) {
        int stage = INT32_MAX;
        for (int i = 0; i < group->count; i++)
            if (progress[i].next != progress[i].end)
                stage = min_int(stage, progress[i].next->stage);

        OpWork works[LANE_MAX_TASKS];
        int count = 0;
        for (int i = 0; i < group->count; i++)
            if (progress[i].next != progress[i].end && progress[i].next->stage == stage)
                works[count++] = apply(&progress[i], progress[i].next++);
        if (!count)
            return true;
        if (!record_works(recorder, works, count, group->timings))
            return false;
    }
}

void share_results(const TaskGroup *group, Progress *progress)
{
    for (int i = 0; i < group->count; i++)
        if (task_shares_result(group->tasks, i))
            progress[i].picture = progress[i - 1].picture;
}

/* `plan` may be NULL. It has at most two ops, so each gets a buffer. */
Progress begin_thumbnail(Recorder *recorder, const Plan *plan, Image result)
{
    Progress progress = {};
    progress.picture = result;
    if (!plan)
        return progress;
    for (int i = 0; i < plan->op_count; i++)
        progress.buffers[i] = recorder_take<uint8_t>(recorder, lane_bytes(plan->ops[i].out));
    progress.next = plan->ops;
    progress.end = plan->ops + plan->op_count;
    return progress;
}

bool record_measures(Recorder *recorder, const TaskGroup *group, const Progress *results,
                     Progress *thumbnails, Outcome *outcomes)
{
    SumsWork works[LANE_MAX_TASKS];
    int count = 0;
    for (int i = 0; i < group->count; i++) {
        const LaneTask *task = &group->tasks[i];
        thumbnails[i] = begin_thumbnail(recorder, task->thumbnail_plan, results[i].picture);
        if (task->wants_sums)
            works[count++] = {results[i].picture, &outcomes[i].sums};
    }
    return record_ops(recorder, group, thumbnails) &&
           (!count || (recorder_step(recorder, "sums", &group->timings->download) &&
                       sums_record(recorder, works, count)));
}

bool record_results(Recorder *recorder, const TaskGroup *group, const Progress *progress,
                    const Progress *thumbnails, Outcome *outcomes)
{
    uint8_t *outbox = group->outbox->device;
    Parcel parcels[MAX_PARCELS];
    EncodeWork works[LANE_MAX_TASKS];
    int parcel_count = 0, work_count = 0;
    parcels[parcel_count++] = {outcomes, outbox, group->count * sizeof(Outcome)};
    for (int i = 0; i < group->count; i++) {
        const LaneTask *task = &group->tasks[i];
        if (task->thumbnail_plan)
            parcels[parcel_count++] = {thumbnails[i].picture.pixels,
                                       outbox + group->layout->thumbnail_at[i], THUMBNAIL_BYTES};
        const Image &picture = progress[i].picture;
        if (task->encoding.kind != ENCODING_NONE)
            works[work_count++] = {picture, task->encoding, &outcomes[i].coded,
                                   &outcomes[i].gave_pixels};
        else if (task_sends_pixels(group->tasks, i))
            parcels[parcel_count++] = {picture.pixels, outbox + group->layout->pixels_at[i],
                                       lane_bytes(picture.shape)};
    }
    if (work_count) {
        size_t capacity = min_size(group->outbox->size - group->layout->coded_at,
                                   encoders_largest_size(works, work_count));
        group->layout->coded = recorder_take<uint8_t>(recorder, capacity);
        if (!recorder_step(recorder, "encode", &group->timings->encode) ||
            !encoders_record(recorder, works, work_count, group->layout->coded, capacity))
            return false;
    }
    return recorder_step(recorder, "download", &group->timings->download) &&
           send_record(recorder, parcels, parcel_count);
}

} // namespace

bool tasks_record(Recorder *recorder, const TaskGroup *group)
{
    Outcome *outcomes = recorder_stage<Outcome>(recorder, group->count).device;
    if (!outcomes)
        return false;
    Progress progress[LANE_MAX_TASKS], thumbnails[LANE_MAX_TASKS];
    for (int i = 0; i < group->count; i++)
        begin_task(recorder, group, i, progress);
    if (!record_decoding(recorder, group, progress, outcomes) ||
        !record_trims(recorder, group, progress) || !record_ops(recorder, group, progress))
        return false;
    share_results(group, progress);
    return record_measures(recorder, group, progress, thumbnails, outcomes) &&
           record_results(recorder, group, progress, thumbnails, outcomes);
}
