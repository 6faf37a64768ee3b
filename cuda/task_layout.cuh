/* What a batch's tasks share, how much room each needs, and where their results lie. */
#pragma once

#include "encode_work.cuh"
#include "memory.cuh"

/* What the card reports of one task. The outbox starts with one for each task. */
struct Outcome {
    CodedSpan coded;
    uint32_t declined;    /* by the decoder */
    uint32_t gave_pixels; /* the encoder did, in place of coded data */
    ChannelSums sums;
};

/* After the outcomes come thumbnails and the results that are pixels, and then coded data up to the
 * outbox's end. */
struct OutboxLayout {
    size_t pixels_at[LANE_MAX_TASKS], thumbnail_at[LANE_MAX_TASKS];
    size_t coded_at;
    uint8_t *coded; /* on the card, until it is fetched; set by recording */
};

static inline bool task_decodes(const LaneTask *task)
{
    return task->input.kind != CODED_NONE;
}

/* Whether the task's coded input is that of the one before, and so read once and judged once for
 * both. */
bool task_shares_file(const LaneTask *tasks, int index);
/* Whether the task takes its decoded picture from the one before. */
bool task_shares_decode(const LaneTask *tasks, int index);
/* Whether it also has the same plan, and so takes that one's result. */
bool task_shares_result(const LaneTask *tasks, int index);

/* What the decoder gives, which may be more than the plan asked for, and then needs a trim. */
Rect task_raw_rect(const LaneTask *task);
Shape task_raw_shape(const LaneTask *task);
bool task_needs_trim(const LaneTask *task);

/* The two buffers that its ops write to in turn. `holds_decode`: the decoder writes to the first of
 * them, since no other task reads its picture. */
void task_size_buffers(const LaneTask *task, bool holds_decode, size_t sizes[2]);

/* Whether the task wants pixels that no task before it has downloaded. */
bool task_sends_pixels(const LaneTask *tasks, int index);

void tasks_lay_out(const LaneTask *tasks, int count, OutboxLayout *layout);

/* What the card reads of a task's reservation; empty if the plan starts with a source. */
Bytes task_input(const LaneTask *task);

/* Roughly the device memory that a task adds to those before it, beside its input and output. */
size_t task_footprint(const LaneTask *tasks, int index);

/* Its encoder's guess, for a task that has one. */
size_t task_expected_code(const LaneTask *task);
