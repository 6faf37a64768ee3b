/* Rough times for one job, in seconds of one worker. They choose where work runs, and never change
 * its result. */
#pragma once

#include "codec/probe.h"
#include "ops/op.h"

typedef struct {
    double ops;     /* on the CPU */
    double movable; /* the CPU's time for all that a lane would take over, the ops included */
    double on_lane; /* a lane's time for the same */
    double fixed;   /* what the host does in either case */
    bool moves_decoding, moves_encoding; /* a lane would do all of it */
} Cost;

/* Starts an estimate, with the reading and writing. The others add each piece of work. */
Cost cost_of_file(const Probe *probe);
void cost_add_decoding(Cost *cost, const Probe *probe, Shape decoded, bool on_gpu);
void cost_add_ops(Cost *cost, const Plan *plan);
void cost_add_download(Cost *cost, Shape result);
void cost_add_encoding(Cost *cost, const Target *target, bool on_gpu);

/* For files of a format that a lane decodes, of which only the size is known. */
double cost_least_movable(size_t bytes);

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
