/* What a run is asked to do, and the figures that it gives back. */
#pragma once

#include "codec/codec.h"
#include "files/listing/file_list.h"
#include "files/record/record.h"
#include "ops/gpu.h"
#include "pipeline/pipeline.h"
#include "sched/reporter.h"

typedef enum { BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA } Backend;
typedef enum { MODE_WRITE, MODE_CHECK, MODE_DRY_RUN } RunMode;

enum { MAX_VARIANTS = 256 };

/* How one of each input's outputs is made. */
typedef struct {
    Pipeline *pipeline;
    const Bindings *each;
    WriteOptions write[FORMAT_COUNT]; /* by format_index, since an output may follow its input */
    size_t max_bytes;                 /* 0 for no limit */
    bool leaves_unchanged; /* in place, a file is skipped if the stages change no pixel */
} Variant;

typedef struct {
    const Variant *variants;
    int variant_count; /* at least 1 */
    const FileList *files;
    Record *record; /* NULL unless incremental */
    ReadOptions read;
    OutputParams output;
    RunMode mode;
    bool archives;              /* the files are tar archives */
    const char *archive_fields; /* of the members to filter; NULL for all pictures */
    unsigned measures;          /* MEASURE_ flags */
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
    double read, probe, plan, analyse, gpu_start, gpu_wait, write;
    size_t decodes, encodes;
    Timings cpu;
    GpuStats gpu;
    size_t memory_budget, peak_budgeted;
} RunStats;
