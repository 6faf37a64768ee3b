#include "tasks.cuh"

#include "encoders.cuh"
#include "jpeg/decode.cuh"
#include "ops/ops.cuh"
#include "replay.cuh"
#include "send.cuh"
#include "sums.cuh"

namespace {

constexpr size_t OUTBOX_ALIGNMENT = 128;

static_assert(int{THUMBNAIL_SIDE} == LANE_ROW_ALIGNMENT, "a thumbnail's rows have no padding");

/* A picture on its way through its ops, which write to two buffers in turn. */
struct Progress {
    Image picture;
    uint8_t *buffers[2];
    int written;
    const Op *next, *end;
};

/* What the decoder gives, which may be more than the plan asked for. */
Rect raw_rect(const LaneTask *task)
{
    return task->scan ? jpeg_decoded_rect(&task->decode) : task->decode.region;
}

Shape raw_shape(const LaneTask *task)
{
    Rect rect = raw_rect(task);
    return {rect.width, rect.height, task->plan->decoded.channels};
}

bool needs_trim(const LaneTask *task)
{
    return !shape_equal(raw_shape(task), task->plan->decoded);
}

bool shares_result(const LaneTask *tasks, int index)
{
    return task_shares_decode(tasks, index) && tasks[index].plan == tasks[index - 1].plan;
}

bool wants_pixels(const LaneTask *task)
{
    return task->encoding.kind == ENCODING_NONE && !task->drops_result;
}

/* The first task with this one's result that wants it as pixels. */
int first_to_want_pixels(const LaneTask *tasks, int index)
{
    int first = index;
    for (; shares_result(tasks, index); index--)
        if (wants_pixels(&tasks[index - 1]))
            first = index - 1;
    return first;
}

/* `holds_decode`: the decoder writes to the first of them, since no other task reads its picture.
 */
void size_buffers(const LaneTask *task, bool holds_decode, size_t sizes[2])
{
    const Plan *plan = task->plan;
    int written = 0;
    auto write = [&](Shape shape) {
        size_t &size = sizes[written++ % 2];
        size = max_size(size, lane_bytes(shape));
    };
    sizes[0] = sizes[1] = 0;
    if (holds_decode)
        write(raw_shape(task));
    if (needs_trim(task))
        write(plan->decoded);
    for (int i = 0; i < plan->op_count; i++)
        write(plan->ops[i].out);
}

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
    bool holds_decode = task->scan && !follows && !leads;
    if (!shares_result(group->tasks, index)) {
        size_t sizes[2];
        size_buffers(task, holds_decode, sizes);
        for (int i = 0; i < 2; i++)
            progress->buffers[i] = recorder_take<uint8_t>(recorder, sizes[i]);
        progress->next = task->plan->ops;
        progress->end = task->plan->ops + task->plan->op_count;
    }

    Shape shape = raw_shape(task);
    if (follows)
        progress->picture = all[index - 1].picture;
    else if (holds_decode)
        next_picture(progress, shape);
    else if (task->scan)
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
        if (!task->scan || task_shares_decode(group->tasks, i))
            continue;
        if (count == 0 || !task_shares_scan(group->tasks, i))
            works[count++] = {task->scan, on_card(group->inputs, task->scan->data.data), view, 0,
                              &outcomes[i].declined};
        *view++ = {&task->decode, progress[i].picture};
        works[count - 1].view_count++;
    }
    size_t mark = recorder_mark(recorder);
    if (count && !(recorder_step(recorder, "decode", &group->timings->decode) &&
                   jpeg_decode_record(recorder, works, count)))
        return false;
    recorder_release(recorder, mark);
    return true;
}

/* Cuts off what was decoded around each plan's region. */
bool record_trims(Recorder *recorder, const TaskGroup *group, Progress *progress)
{
    Op trims[LANE_MAX_TASKS];
    OpWork works[LANE_MAX_TASKS];
    int count = 0;
    for (int i = 0; i < group->count; i++) {
        const LaneTask *task = &group->tasks[i];
        if (!needs_trim(task) || shares_result(group->tasks, i))
            continue;
        Op *trim = &trims[count];
        *trim = {};
        trim->kind = OP_CANVAS;
        trim->in = progress[i].picture.shape;
        trim->out = task->plan->decoded;
        Rect raw = raw_rect(task), wanted = task->plan->decode.region;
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
        if (shares_result(group->tasks, i))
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

bool task_shares_scan(const LaneTask *tasks, int index)
{
    return index > 0 && tasks[index].scan && tasks[index].scan == tasks[index - 1].scan;
}

bool task_shares_decode(const LaneTask *tasks, int index)
{
    if (index == 0)
        return false;
    const LaneTask &task = tasks[index], &before = tasks[index - 1];
    return (task.scan || task.pixels) && task.scan == before.scan && task.pixels == before.pixels &&
           task.decode.luma == before.decode.luma &&
           task.decode.reduction == before.decode.reduction;
}

bool task_sends_pixels(const LaneTask *tasks, int index)
{
    return wants_pixels(&tasks[index]) && first_to_want_pixels(tasks, index) == index;
}

void tasks_lay_out(const LaneTask *tasks, int count, OutboxLayout *layout)
{
    size_t at = round_up(count * sizeof(Outcome), OUTBOX_ALIGNMENT);
    for (int i = 0; i < count; i++) {
        layout->thumbnail_at[i] = at;
        at += tasks[i].thumbnail_plan ? THUMBNAIL_BYTES : 0;
        layout->pixels_at[i] = at;
        if (task_sends_pixels(tasks, i))
            at += round_up(lane_bytes(tasks[i].plan->result), OUTBOX_ALIGNMENT);
        else
            layout->pixels_at[i] = layout->pixels_at[first_to_want_pixels(tasks, i)];
    }
    layout->coded_at = at;
}

Bytes task_input(const LaneTask *task)
{
    if (task->scan)
        return task->scan->data;
    return {task->pixels, task->pixels ? lane_bytes(raw_shape(task)) : 0};
}

size_t task_footprint(const LaneTask *tasks, int index)
{
    const LaneTask *task = &tasks[index];
    bool decodes = task->scan && !task_shares_decode(tasks, index);
    size_t sizes[2] = {};
    if (!shares_result(tasks, index))
        size_buffers(task, decodes, sizes);
    /* Each step gives its scratch memory back. An op's is seldom more than a picture. */
    size_t scratch = max_size(sizes[0], sizes[1]);
    if (decodes)
        scratch = max_size(scratch, jpeg_decode_footprint(task->scan, &task->decode));
    if (task->encoding.kind != ENCODING_NONE) {
        const LaneEncoder *encoder = lane_encoder(task->encoding.kind);
        scratch = max_size(scratch, encoder->footprint(task->plan->result, &task->encoding));
    }
    size_t luma = task->thumbnail_plan ? shape_pixels(task->plan->result) : 0;
    return sizes[0] + sizes[1] + luma + scratch;
}

size_t task_expected_code(const LaneTask *task)
{
    return lane_encoder(task->encoding.kind)->expected_size(task->plan->result, &task->encoding);
}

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
