/* Spreads a list of files over workers, on the CPU and the GPU. */
#pragma once

#include "codec/codec.h"
#include "files/listing/file_list.h"
#include "files/record/record.h"
#include "ops/gpu.h"
#include "pipeline/pipeline.h"

typedef enum { BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA } Backend;
typedef enum { MODE_WRITE, MODE_CHECK, MODE_DRY_RUN } RunMode;
typedef enum { FILE_OK, FILE_SKIPPED, FILE_FAILED, FILE_DIFFERS, FILE_STATUS_COUNT } FileStatus;

/* What became of one input. It is borrowed for the call; what is not known is 0 or NULL. */
typedef struct {
    const char *input, *output;
    FileStatus status;
    const char *error; /* why it failed, or how it differs */
    const Warnings *warnings;
    const Plan *plan;
    Shape source; /* as stored */
    int orientation;
    size_t bytes;
    bool processed; /* the next three mean something */
    bool filtered_on_gpu, decoded_on_gpu, encoded_on_gpu;
} FileReport;

/* Workers call these, several at once. */
typedef struct {
    /* False ends the run with `err`. */
    bool (*file_done)(void *context, const FileReport *report, Error *err);
    /* Something about the run as a whole: a warning, or a detail for -v. */
    void (*notice)(void *context, bool is_warning, const char *message);
    void *context;
} Reporter;

typedef struct {
    Pipeline *pipeline;
    const FileList *files;
    Record *record; /* NULL unless incremental */
    ReadOptions read;
    WriteOptions write;
    OutputParams output;
    RunMode mode;
    bool force, fail_fast, timed;
    Backend backend;
    int devices[MAX_GPUS];
    int device_count;  /* at least 1 */
    bool any_device;   /* none was named, so any one card will do */
    size_t gpu_memory; /* the most to take of each card; 0 for no limit */
    int jobs;          /* 0: the cores that affinity and cgroup allow */
    size_t max_memory; /* 0: half of what is available */
    Reporter reporter;
} RunParams;

/* Phases are summed over the workers, in seconds. */
typedef struct {
    int workers, lanes; /* no lanes if the GPU was not used */
    double read, probe, plan, gpu_start, gpu_wait, write;
    Timings cpu;
    GpuStats gpu;
    size_t memory_budget, peak_budgeted;
} RunStats;

/* With BACKEND_CUDA, starts the GPU on a thread of its own, so that listing can overlap with it;
 * otherwise does nothing. It reads `mode`, `timed`, `backend`, the devices, `jobs` and `max_memory`
 * alone. Call it after gpu_prepare, with signals blocked, and leave the process by _exit. */
void sched_start_gpu(const RunParams *params);

/* Runs once in a process. False means that the run could not go on. A GPU start-up that is no
 * longer needed may still be under way on return, so leave the process by _exit. */
bool sched_run(const RunParams *params, RunStats *stats, Error *err);
