/* A lane's state, which lane.cu fills with a batch and lane_run.cu runs. */
#pragma once

#include "arena.cuh"
#include "replay.cuh"

/* Enough for a texture, so that pixels can be used where they land. */
constexpr size_t INPUT_ALIGNMENT = 512;

struct Ledgers {
    Ledger pinned, device;
};

/* Bytes in each of a lane's buffers. */
struct LaneSizes {
    size_t inbox, outbox, arena;
};

struct Lane {
    Card *card;
    cudaStream_t stream;
    Recorder *recorder;
    Ledgers *ledgers;
    /* The outbox is also the staging memory, which is on the card before any result comes back. */
    PinnedBuffer inbox, outbox;
    Arena arena;

    /* The batch being gathered */
    size_t reserved, reserved_before_last; /* bytes of the inbox */
    LaneSizes expected, of_last_input;
    size_t foreseen_growth; /* how many times as large later batches may be; 0 if not known */
    LaneSizes largest_need; /* of one picture */

    /* The coded data of the last batch over what was expected, to guess at the next one's. */
    double coded_ratios[ENCODING_KIND_COUNT];
    bool grew_pinned, grew_arena; /* since the last batch */
    uint64_t batches, late_allocations, pinned_reuses, arena_reuses;
    Timings timings;
};

/* `pinned_host` starts its share of the standing pinned memory. `sizes.arena` is its share of
 * the card, of which it takes nothing yet. */
bool lane_open(Lane *lane, Card *card, Ledgers *ledgers, uint8_t *pinned_host, LaneSizes sizes,
               bool timed, Error *err);
void lane_close(Lane *lane); /* accepts one that failed to open */

bool lane_grow_pinned(Lane *lane, PinnedBuffer *buffer, size_t size);
