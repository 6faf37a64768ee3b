/* Brings results home. A kernel writes them into pinned memory, since only the card knows how long
 * the coded data is, and since a download would hold up other lanes' uploads while it waited. */
#pragma once

#include "batch.cuh"

/* Both ends are aligned to 16 bytes, and have room up to a multiple of that. */
struct Parcel {
    const void *from;
    void *to;
    size_t size;
    const uint64_t *used; /* on the card, or NULL: no more than this is sent */
};

constexpr int MAX_PARCELS = LANE_MAX_TASKS + 2;

/* Fails on a card that this build has no machine code for. */
cudaError_t send_load_kernel();

/* False: no room. */
bool send_record(Batch *batch, const Parcel *parcels, int count);
