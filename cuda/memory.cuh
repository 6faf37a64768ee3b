/* A lane's pinned and device buffers. Taking either kind is slow and stalls every lane, so each has
 * a standing size that ordinary batches fit, and grows only for a picture that cannot fit alone. */
#pragma once

#include <pthread.h>

#include "core/buffer.h"

/* The memory of one kind that all lanes hold. */
struct Ledger {
    pthread_mutex_t lock;
    size_t held;
    MemoryStats stats;
};

/* Host memory that the card can reach. */
struct Pinned {
    uint8_t *host, *device;
    size_t size;
};

/* Pinning huge pages that are already present is many times faster than cudaHostAlloc, and the
 * first two steps need no driver. */
bool pinned_map(Pinned *pinned, size_t size);
void pinned_touch(const Pinned *pinned);
bool pinned_register(Pinned *pinned, Ledger *ledger, Error *err);
void pinned_free(Pinned *pinned, Ledger *ledger); /* accepts one that got no further than mapping */

struct PinnedBuffer {
    Pinned standing; /* borrowed */
    Pinned outsize;
    int idle_batches; /* since the standing size last fell short */
};

static inline const Pinned &pinned_current(const PinnedBuffer &buffer)
{
    return buffer.outsize.host ? buffer.outsize : buffer.standing;
}

/* Loses the contents. On failure the buffer has its standing size. */
bool pinned_grow(PinnedBuffer *buffer, size_t size, Ledger *ledger);
/* After each batch, with the most that one picture needed. */
void pinned_trim(PinnedBuffer *buffer, size_t needed, Ledger *ledger);

struct Arena {
    uint8_t *memory;
    size_t size, standing_size;
    int idle_batches;
};

/* Makes it at least this large and at least its standing size, if the card has that. On failure it
 * is empty. */
bool arena_grow(Arena *arena, size_t size, Ledger *ledger);
/* After each batch, with the most that one picture needed. It may leave the arena empty. */
void arena_trim(Arena *arena, size_t needed, Ledger *ledger);
void arena_free(Arena *arena, Ledger *ledger);
