/* Records all that a batch's tasks need: decoding, their plans' ops, encoding, and the download. */
#pragma once

#include "task_layout.cuh"

/* A batch's inputs lie in the same order on the host and on the card. */
struct Inputs {
    const uint8_t *host;
    uint8_t *device;
};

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
