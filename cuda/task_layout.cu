#include "task_layout.cuh"

#include "decoders.cuh"
#include "encoders.cuh"

namespace {

constexpr size_t OUTBOX_ALIGNMENT = 128;

bool wants_pixels(const LaneTask *task)
{
    return task->encoding.kind == ENCODING_NONE && !task->drops_result;
}

/* The first task with this one's result that wants it as pixels. */
int first_to_want_pixels(const LaneTask *tasks, int index)
{
    int first = index;
    for (; task_shares_result(tasks, index); index--)
        if (wants_pixels(&tasks[index - 1]))
            first = index - 1;
    return first;
}

} // namespace

Rect task_raw_rect(const LaneTask *task)
{
    return task_decodes(task) ? lane_decoder(task->input.kind)->rect(&task->decode)
                              : task->decode.region;
}

Shape task_raw_shape(const LaneTask *task)
{
    Rect rect = task_raw_rect(task);
    return {rect.width, rect.height, task->plan->decoded.channels};
}

bool task_needs_trim(const LaneTask *task)
{
    return !shape_equal(task_raw_shape(task), task->plan->decoded);
}

bool task_shares_result(const LaneTask *tasks, int index)
{
    return task_shares_decode(tasks, index) && tasks[index].plan == tasks[index - 1].plan;
}

void task_size_buffers(const LaneTask *task, bool holds_decode, size_t sizes[2])
{
    const Plan *plan = task->plan;
    int written = 0;
    auto write = [&](Shape shape) {
        size_t &size = sizes[written++ % 2];
        size = max_size(size, lane_bytes(shape));
    };
    sizes[0] = sizes[1] = 0;
    if (holds_decode)
        write(task_raw_shape(task));
    if (task_needs_trim(task))
        write(plan->decoded);
    for (int i = 0; i < plan->op_count; i++)
        write(plan->ops[i].out);
}

bool task_shares_file(const LaneTask *tasks, int index)
{
    return index > 0 && task_decodes(&tasks[index]) &&
           tasks[index].input.data.data == tasks[index - 1].input.data.data;
}

bool task_shares_decode(const LaneTask *tasks, int index)
{
    if (index == 0)
        return false;
    const LaneTask &task = tasks[index], &before = tasks[index - 1];
    return (task.pixels ? task.pixels == before.pixels : task_shares_file(tasks, index)) &&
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
    if (task_decodes(task))
        return task->input.data;
    return {task->pixels, task->pixels ? lane_bytes(task_raw_shape(task)) : 0};
}

size_t task_footprint(const LaneTask *tasks, int index)
{
    const LaneTask *task = &tasks[index];
    bool decodes = task_decodes(task) && !task_shares_decode(tasks, index);
    size_t sizes[2] = {};
    if (!task_shares_result(tasks, index))
        task_size_buffers(task, decodes, sizes);
    /* Each step gives its scratch memory back. An op's is seldom more than a picture. */
    size_t scratch = max_size(sizes[0], sizes[1]);
    if (decodes) {
        const LaneDecoder *decoder = lane_decoder(task->input.kind);
        scratch = max_size(scratch, decoder->footprint(&task->input, &task->decode));
    }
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
