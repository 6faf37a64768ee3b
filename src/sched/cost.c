#include "sched/cost.h"

#include "cpu/cpu.h"

/* One server core, in seconds for each byte of a file or each sample of a picture. */
static const double FILE_SECONDS = 30e-6;
static const double READ_PER_BYTE = 0.3e-9;
static const double DECODE_PER_BYTE = 13e-9, DECODE_PER_SAMPLE = 0.8e-9;
static const double BASELINE_ENCODE_PER_SAMPLE = 1.4e-9, OTHER_ENCODE_PER_SAMPLE = 3e-9;

/* One lane among many on a card. A picture that the host decodes seldom shares its batch, so it
 * pays for all the launches itself. */
static const double LANE_SHARED_SECONDS = 20e-6, LANE_ALONE_SECONDS = 200e-6;
static const double LANE_COPY_PER_SAMPLE = 0.25e-9;
static const double LANE_SPEEDUP = 40;

static double samples(Shape shape)
{
    return (double)shape_pixels(shape) * shape.channels;
}

Cost cost_estimate(const Probe *probe, const Plan *plan, bool codes_on_gpu)
{
    double bytes = (double)probe->file.size;
    double decode = bytes * DECODE_PER_BYTE + samples(plan->decoded) * DECODE_PER_SAMPLE;
    double ops = cpu_plan_cost(plan);
    Cost cost = {.ops = ops, .movable = ops, .fixed = FILE_SECONDS + bytes * READ_PER_BYTE};

    if (probe->has_scan && !probe->converts_colour) {
        cost.movable += decode;
        cost.on_lane += LANE_SHARED_SECONDS;
    } else {
        cost.fixed += decode;
        cost.on_lane += LANE_ALONE_SECONDS + samples(plan->decoded) * LANE_COPY_PER_SAMPLE;
    }
    if (codes_on_gpu) {
        cost.movable += samples(plan->result) * BASELINE_ENCODE_PER_SAMPLE;
    } else {
        cost.fixed += samples(plan->result) * OTHER_ENCODE_PER_SAMPLE;
        cost.on_lane += samples(plan->result) * LANE_COPY_PER_SAMPLE;
    }
    cost.on_lane += cost.movable / LANE_SPEEDUP;
    return cost;
}
