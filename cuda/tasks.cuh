/* Records all that a batch's tasks need: decoding, their plans' ops, encoding, and the download. */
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

/* A batch's inputs lie in the same order on the host and on the card. */
struct Inputs {
    const uint8_t *host;
    uint8_t *device;
};

/* After the outcomes come thumbnails and the results that are pixels, and then coded data up to the
 * outbox's end. */
struct OutboxLayout {
    size_t pixels_at[LANE_MAX_TASKS], thumbnail_at[LANE_MAX_TASKS];
    size_t coded_at;
    uint8_t *coded; /* on the card, until it is fetched; set by recording */
};

/* Whether the task's JPEG is that of the one before, and so read once and judged once for both. */
bool task_shares_scan(const LaneTask *tasks, int index);
/* Whether the task takes its decoded picture from the one before. */
bool task_shares_decode(const LaneTask *tasks, int index);

/* Whether the task wants pixels that no task before it has downloaded. */
bool task_sends_pixels(const LaneTask *tasks, int index);

void tasks_lay_out(const LaneTask *tasks, int count, OutboxLayout *layout);

/* What the card reads of a task's reservation; empty if the plan starts with a source. */
Bytes task_input(const LaneTask *task);

/* Roughly the device memory that a task adds to those before it, beside its input and output. */
size_t task_footprint(const LaneTask *tasks, int index);

/* Its encoder's guess, for a task that has one. */
size_t task_expected_code(const LaneTask *task);

struct TaskGroup {
    const LaneTask *tasks;
    int count;
    Inputs inputs;
    const Pinned *outbox;
    OutboxLayout *layout;
    Timings *timings;
};

/* False: no room. */
bool tasks_record(Recorder *recorder, const TaskGroup *group);
