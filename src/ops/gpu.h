/* The GPU back end, as the scheduler sees it: lanes, and no CUDA type. A build without CUDA has a
 * stub whose gpu_list and gpu_open fail and say why. */
#pragma once

#include "core/buffer.h"
#include "core/coded_input.h"
#include "core/encoding.h"
#include "ops/measure.h"
#include "ops/timings.h"

BEGIN_C_API

enum { MAX_GPUS = 16 };

typedef struct {
    char name[256];
    int major, minor; /* compute capability */
    size_t memory;
} GpuInfo;

/* Sets the driver's environment. Call it before any thread starts; it costs nothing. */
void gpu_prepare(void);
/* Whether gpu_open is worth trying, found without waking the driver. */
bool gpu_may_exist(void);
/* On failure `err` tells no driver from an old one, and both from no card. */
bool gpu_list(GpuInfo infos[MAX_GPUS], int *count, Error *err);

typedef struct {
    const int *ordinals; /* lanes go round these cards; one may be named twice */
    int ordinal_count;
    bool
        any_card; /* the user named no card, so the one ordinal stands for the first that is free */
    int lane_count;
    size_t pinned_limit; /* for the standing buffers of all lanes together */
    size_t card_limit;   /* the most device memory that lanes take of each card; 0 for no limit */
    bool timed;          /* measures each step on the card, which costs a little */
} GpuParams;

typedef struct {
    MemoryStats pinned, device;
    uint64_t late_allocations; /* of either kind, made after a lane's first batch */
    uint64_t batches;
    Timings timings;
} GpuStats;

typedef struct Gpu Gpu;

/* A stream, with pinned and device buffers that outlive the batch. One thread uses it at a time. */
typedef struct Lane Lane;

/* Takes some tenths of a second. */
Gpu *gpu_open(const GpuParams *params, Error *err);
/* At least 1, and fewer than were asked for where memory is short. */
int gpu_lane_count(const Gpu *gpu);
Lane *gpu_lane(Gpu *gpu, int index);
/* These two need every lane idle. A process that is about to exit saves time by not closing. */
GpuStats gpu_stats(const Gpu *gpu);
void gpu_close(Gpu *gpu); /* accepts NULL */

/* One picture's part in a batch. */
typedef struct {
    const Plan *plan;
    /* The plan's own request, or one for a larger region. Neighbours with one input, luma and
     * reduction have one request and share its decoding, and with one plan its ops too. */
    DecodeRequest decode;
    /* The input lies in memory from lane_reserve. It is coded; or else it is these pixels, which
     * are the request's with lane_stride; or neither, if the plan starts with a source. */
    CodedInput input;
    const uint8_t *pixels;
    Encoding encoding;
    bool drops_result; /* it is wanted neither coded nor as pixels */
    bool wants_sums;
    const Plan *thumbnail_plan; /* to be run on the result; or NULL */

    /* Set by lane_run, and valid until the lane's next run or reset. */
    bool declined; /* the CPU has to do it, as with doubtful data or too large a picture */
    Bytes coded;   /* the rest of the file, after the head that its format writes */
    Image result;  /* without an encoding, or if that does not suit the picture */
    const ChannelSums *sums;
    const uint8_t *thumbnail;
} LaneTask;

enum { LANE_MAX_TASKS = 256, LANE_ROW_ALIGNMENT = 32 };

static inline size_t lane_stride(Shape shape)
{
    return round_up((size_t)shape_row_bytes(shape), LANE_ROW_ALIGNMENT);
}

static inline size_t lane_bytes(Shape shape)
{
    return size_mul(lane_stride(shape), (size_t)shape.height);
}

/* Pinned memory for an input. NULL means no room beside what is reserved already: run the batch
 * and reset. An empty lane grows to fit, so there NULL means that the CPU has to do the file. */
uint8_t *lane_reserve(Lane *lane, size_t size);
/* Gives back the latest reservation. */
void lane_unreserve(Lane *lane);
/* Counts the last of a batch's tasks towards it, and says whether it should take more. */
bool lane_admit(Lane *lane, const LaneTask *tasks, int count);
/* Says that later batches may need this many times the device memory of the one being gathered. */
void lane_foresee_growth(Lane *lane, size_t times);
/* Runs as many tasks from the front as the card has memory for, at least one, and returns how
 * many. 0 means that the GPU is lost. */
int lane_run(Lane *lane, LaneTask *tasks, int count, Error *err);
/* Ends the batch: frees its reservations, and cuts outsize buffers back. */
void lane_reset(Lane *lane);
/* Frees an empty lane's outsize pinned buffers at once. */
void lane_trim(Lane *lane);

/* A named span of this thread's time, for a profiler. Spans nest. */
void gpu_trace_begin(const char *name);
void gpu_trace_end(void);

END_C_API
