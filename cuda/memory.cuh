/* A lane's pinned buffers. Pinning is slow and stalls every lane, so each buffer has a standing
 * size that ordinary batches fit, and grows only for a picture that cannot fit alone. */
#pragma once

#include <pthread.h>

#include "core/buffer.h"

/* The memory of one kind that all lanes hold. */
struct Ledger {
    pthread_mutex_t lock;
    size_t held;
    MemoryStats stats;
};

void ledger_add(Ledger *ledger, size_t size);
void ledger_remove(Ledger *ledger, size_t size);

/* Adds room to spare, so that a set of like pictures causes one growth. */
size_t with_headroom(size_t size);

/* An outsize buffer is kept for this many batches, in case another outsize picture comes. */
constexpr int PATIENCE = 16;

/* Counts a batch, and says whether a buffer that has outgrown its usual size can go. */
bool has_outlived_need(int *idle_batches, size_t needed, size_t usual_size);

/* Host memory that the card can reach. */
struct Pinned {
    uint8_t *host, *device;
    size_t size;
};

/* Pinning huge pages that are already present is many times faster than cudaHostAlloc, and the
 * steps before pinned_register need no driver. */
bool pinned_map(Pinned *pinned, size_t size);
void pinned_cut(Pinned *pinned, size_t size); /* gives back the end, before it is registered */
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
