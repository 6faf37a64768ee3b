/* This is the CPU back end, as the planner and the scheduler see it. It runs a plan from a source
 * of rows to a sink, in bands that are small enough to stay in cache. */
#pragma once

#include "core/error.h"
#include "ops/timings.h"

BEGIN_C_API

/* Moves the next `rows`, top to bottom: a source fills them and a sink consumes them. It is only
 * called on the thread that runs the plan. */
typedef struct {
    bool (*transfer)(void *context, const Image *rows, Error *err);
    void *context;
} RowStream;

/* Lets threads that have no file of their own work on bands of the others' pictures. */
typedef struct BandPool BandPool;

BandPool *band_pool_create(Error *err);
/* Serves bands on the calling thread until the pool is closed. */
void band_pool_help(BandPool *pool);
void band_pool_close(BandPool *pool);
void band_pool_destroy(BandPool *pool); /* accepts NULL */

/* One worker's reusable buffers. */
typedef struct CpuLane CpuLane;

CpuLane *cpu_lane_create(BandPool *pool, Error *err); /* `pool` may be NULL */
void cpu_lane_destroy(CpuLane *lane);                 /* accepts NULL */
/* Frees its buffers. The next run takes new ones. */
void cpu_lane_trim(CpuLane *lane);

/* The most memory that running this plan takes. */
size_t cpu_plan_memory(const Plan *plan);
/* A rough time for the plan's ops on one core, in seconds. */
double cpu_plan_cost(const Plan *plan);

/* Takes every row of plan->decoded from `source` and gives every row of plan->result to `sink`.
 * Adds to timings->ops, unless `timings` is NULL. */
bool cpu_run(CpuLane *lane, const Plan *plan, RowStream source, RowStream sink, Timings *timings,
             Error *err);

END_C_API
