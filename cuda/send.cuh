/* Copies a batch's results to pinned memory, in two steps. A copy that is queued behind kernels
 * holds up other lanes' uploads while it waits, so results of a known size are written by a kernel.
 * But a kernel's writes over the bus stall other kernels, so the coded data, which can be large, is
 * copied once the batch has finished. */
#pragma once

#include "recorder.cuh"

/* Both ends are aligned to 16 bytes, and have room up to a multiple of that. */
struct Parcel {
    const void *from;
    void *to;
    size_t size;
};

/* Each task's pixels and thumbnail, and the outcomes of all. */
constexpr int MAX_PARCELS = 2 * LANE_MAX_TASKS + 1;

/* Fails on a card that this build has no machine code for. `architecture` is the one that the code
 * was compiled for, which may be older than the card's: 90 for compute capability 9.0. */
cudaError_t send_load_kernel(int *architecture);

/* False: no room. */
bool send_record(Recorder *recorder, const Parcel *parcels, int count);

/* Copies from the card on an idle stream, and waits. */
bool send_fetch(void *host, const void *from, size_t size, cudaStream_t stream, Error *err);
