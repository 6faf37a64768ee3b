/* Rough times for one file, in seconds of one worker. They choose where work runs, and never change
 * its result. */
#pragma once

#include "codec/codec.h"
#include "ops/op.h"

typedef struct {
    double ops;     /* on the CPU */
    double movable; /* the CPU's time for all that a lane would take over, the ops included */
    double on_lane; /* a lane's time for the same */
    double fixed;   /* what the host does in either case */
} Cost;

/* `codes_on_gpu`: the output is a JPEG that a lane can encode. */
Cost cost_estimate(const Probe *probe, const Plan *plan, bool codes_on_gpu);

static inline bool cost_favours_gpu(const Cost *cost)
{
    return cost->on_lane < cost->movable;
}

static inline double cost_on_cpu(const Cost *cost)
{
    return cost->fixed + cost->movable;
}

static inline double cost_with_lane(const Cost *cost)
{
    return cost->fixed + cost->on_lane;
}
