#include "sched/cost.h"

#include <math.h>

#include "codec/codec.h"
#include "codec/format.h"

/* One server core, in seconds for each byte of a file or each sample of a picture. */
static const double FILE_SECONDS = 30e-6;
static const double READ_PER_BYTE = 0.3e-9;
static const double BASELINE_ENCODE_PER_SAMPLE = 0.7e-9;
static const double NANOSECOND = 1e-9;

/* Our own JPEG decoder, in nanoseconds like a format's costs. */
static const double SEQUENTIAL_PER_BYTE = 6, PROGRESSIVE_PER_BYTE = 14;

/* One lane among many on a card. A picture that the host decodes seldom shares its batch, so it
 * pays for all the launches itself. */
static const double LANE_SHARED_SECONDS = 20e-6, LANE_ALONE_SECONDS = 200e-6;
static const double LANE_COPY_PER_SAMPLE = 0.25e-9;
static const double LANE_SPEEDUP = 40;
/* A lane inflates a batch's PNG files side by side, each about as fast as a core would. */
static const double INFLATE_PER_BYTE = 6, PNG_BYTES_IN_BATCH = 8 << 20;

static double samples(Shape shape)
{
    return (double)shape_pixels(shape) * shape.channels;
}

static void add_movable(Cost *cost, double seconds)
{
    cost->movable += seconds;
    cost->on_lane += seconds / LANE_SPEEDUP;
}

Cost cost_of_file(const Probe *probe)
{
    return (Cost){.fixed = FILE_SECONDS + (double)probe->file.size * READ_PER_BYTE,
                  .moves_decoding = true,
                  .moves_encoding = true};
}

/* A format's own figures are those of its library. */
static FormatCosts decoding_costs(const Probe *probe)
{
    if (probe->has_scan)
        return (FormatCosts){.decode_per_byte = probe->scan.progressive_count ? PROGRESSIVE_PER_BYTE
                                                                              : SEQUENTIAL_PER_BYTE,
                             .decode_per_sample = 0.5};
    if (probe->has_stream)
        return (FormatCosts){.decode_per_byte = INFLATE_PER_BYTE, .decode_per_sample = 0.5};
    return probe->format ? probe->format->costs : (FormatCosts){0};
}

static double lane_decoding_seconds(const Probe *probe)
{
    double bytes = probe->has_stream ? (double)probe->file.size : 0;
    return LANE_SHARED_SECONDS +
           NANOSECOND * INFLATE_PER_BYTE * bytes * fmin(bytes / PNG_BYTES_IN_BATCH, 1);
}

void cost_add_decoding(Cost *cost, const Probe *probe, Shape decoded, bool on_gpu)
{
    FormatCosts costs = decoding_costs(probe);
    double seconds = NANOSECOND * ((double)probe->file.size * costs.decode_per_byte +
                                   samples(decoded) * costs.decode_per_sample);
    cost->moves_decoding &= on_gpu;
    if (on_gpu) {
        add_movable(cost, seconds);
        cost->on_lane += lane_decoding_seconds(probe);
    } else {
        cost->fixed += seconds;
        cost->on_lane += LANE_ALONE_SECONDS + samples(decoded) * LANE_COPY_PER_SAMPLE;
    }
}

double cost_least_movable(size_t bytes)
{
    return NANOSECOND * SEQUENTIAL_PER_BYTE * (double)bytes;
}

void cost_add_download(Cost *cost, Shape result)
{
    cost->on_lane += samples(result) * LANE_COPY_PER_SAMPLE;
}

void cost_add_ops(Cost *cost, const Plan *plan)
{
    cost->ops += plan->cpu_seconds;
    add_movable(cost, plan->cpu_seconds);
}

void cost_add_encoding(Cost *cost, const Target *target, bool on_gpu)
{
    cost->moves_encoding &= on_gpu;
    double per_sample = target->format->costs.encode_per_sample * NANOSECOND;
    if (on_gpu) {
        if (encode_describe(target).kind == ENCODING_BASELINE_JPEG)
            per_sample = BASELINE_ENCODE_PER_SAMPLE;
        add_movable(cost, samples(target->shape) * per_sample);
    } else {
        cost->fixed += samples(target->shape) * per_sample;
        cost->on_lane += samples(target->shape) * LANE_COPY_PER_SAMPLE;
    }
}
