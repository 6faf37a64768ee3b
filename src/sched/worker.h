/* One thread's tools and buffers, and its share of the memory budget. The share outlives the file,
 * as the buffers do, so a file like the last one touches nothing that workers share. */
#pragma once

#include "cpu/cpu.h"
#include "sched/run.h"

/* The buffers that a worker keeps. Each grows to the most that any file has asked of it. */
typedef enum {
    FOR_FILE,
    FOR_OPS,
    FOR_SHARED_DECODE,
    FOR_SHARED_RESULT,
    FOR_LANE_INPUT, /* pinned, like the next, beyond the standing buffers */
    FOR_LANE_RESULT,
    FOR_DECODER, /* plus a format_index, like the next */
    FOR_ENCODER = FOR_DECODER + FORMAT_COUNT,
    PURPOSE_COUNT = FOR_ENCODER + FORMAT_COUNT
} Purpose;

typedef struct {
    size_t bytes[PURPOSE_COUNT];
} Footprint;

size_t footprint_total(Footprint footprint);
/* The larger of the two, for each purpose. */
Footprint footprint_union(Footprint a, Footprint b);

/* The picture that lies in a worker's `shared_decode`. */
typedef struct {
    const Probe *probe; /* its job's; NULL if there is no picture */
    DecodeRequest request;
    Image picture;
} KeptDecode;

typedef struct {
    Run *run;
    Codec *codec;
    CpuLane *cpu;
    Lane *lane; /* NULL unless the pool has lent it one */
    OutputWriter *writer;
    Buffer contents;                     /* an input that is not in a lane */
    Buffer existing;                     /* an output that is being checked */
    Buffer shared_decode, shared_result; /* pictures that several outputs use */
    KeptDecode kept;
    Footprint share;
    RunStats stats;
    double ops_seconds; /* measured even if the run is not timed */

    /* Under --tar. */
    struct Stretch *stretch; /* NULL unless it has one with pictures to claim */
    Buffer spare_results;    /* from the last one that it wrote, and so still in its cache */
    size_t archive_index;    /* where it had its last one from */

    /* What lane_choice.c remembers. */
    bool has_awaited_gpu;
    double usual_lane_seconds; /* for the jobs that it has lately done without a lane */
} Worker;

bool worker_init(Worker *worker, Run *run, Error *err);
/* Returns its lane, and adds its times to the run's. It may follow a failed worker_init. */
void worker_free(Worker *worker);

/* Grows the share to cover `need`, if that takes no waiting. */
bool worker_try_reserve(Worker *worker, Footprint need);
/* The same, but it frees the buffers and waits if it has to. The budget allows `need`, and the
 * worker holds no batch. */
void worker_reserve(Worker *worker, Footprint need);
/* Whether the buffers should go before the next file: they are outsize, or others wait. */
bool worker_holds_too_much(const Worker *worker);
/* Frees every buffer but the input's, and keeps the share. */
void worker_free_scratch(Worker *worker);
/* Frees the buffers and gives the share back. */
void worker_release(Worker *worker);
/* Gives its lane back too, so that no other worker can be waiting for what it has. */
void worker_rest(Worker *worker);
bool worker_is_at_rest(const Worker *worker);

/* A span of a worker's time, for --stats and for a profiler. */
typedef struct {
    double *total; /* NULL unless the run is timed */
    double began;
    bool traced;
} Phase;

Phase phase_begin(const Worker *worker, const char *name, double *total);
void phase_end(Phase phase);
