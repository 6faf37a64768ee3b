/* The owner's side of a batch: begin, let the parts record (batch.cuh), upload, replay, finish. */
#pragma once

#include "batch.cuh"

struct BatchMemory {
    uint8_t *arena; /* on the card; its start mirrors `staging` */
    size_t arena_size;
    uint8_t *staging; /* on the host, aligned to 16 bytes, and best pinned */
    size_t staging_size;
};

/* NULL: out of memory. `timed` puts an event between steps. */
Batch *batch_create(bool timed);
void batch_destroy(Batch *batch); /* accepts NULL */

/* Forgets the last recording. */
void batch_begin(Batch *batch, const BatchMemory *memory);

/* The launches that follow get this name in a profiler, and add their time to `*seconds`. */
bool batch_step(Batch *batch, const char *name, double *seconds);

/* What the recording asked for. It can only run if it got all of both. */
struct BatchNeeds {
    size_t arena;
    size_t staging; /* at least; recording stops where this runs out */
};

BatchNeeds batch_needs(const Batch *batch);

/* Makes all that the stream does from now until the replay a step, timed into `*seconds`. */
bool batch_time_upload(Batch *batch, double *seconds, cudaStream_t stream, Error *err);

/* These two do not wait for the stream. */
bool batch_upload(Batch *batch, cudaStream_t stream, Error *err);
bool batch_replay(Batch *batch, cudaStream_t stream, Error *err);
/* Waits, and adds up the steps' times. */
bool batch_finish(Batch *batch, cudaStream_t stream, Error *err);
