/* The space in which the quantiser measures: premultiplied RGBA, in integers. */
#pragma once

#include "codec/palette/histogram.h"
#include "codec/palette/indexed.h"

enum { STEPS_PER_LEVEL = 16, OPAQUE_STEPS = 255 * STEPS_PER_LEVEL };

typedef struct {
    int32_t at[4];
} Position;

/* A cell of the histogram, at its mean. The weights of all points sum to less than 2^28. */
typedef struct {
    Position position;
    uint32_t weight;
    uint16_t cell;
    uint8_t cluster;
} Point;

/* Points taken together. All zeros is none. */
typedef struct {
    uint64_t weight, sums[4];
} Mass;

static inline void mass_add(Mass *mass, const Point *point)
{
    mass->weight += point->weight;
    for (int i = 0; i < 4; i++)
        mass->sums[i] += (uint64_t)point->weight * (uint64_t)point->position.at[i];
}

static inline Position mass_centre(const Mass *mass)
{
    Position centre;
    for (int i = 0; i < 4; i++)
        centre.at[i] = (int32_t)((mass->sums[i] + mass->weight / 2) / mass->weight);
    return centre;
}

static inline uint32_t squared_distance(Position a, Position b)
{
    uint32_t sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (uint32_t)((a.at[i] - b.at[i]) * (a.at[i] - b.at[i]));
    return sum;
}

/* Sorts the points into at most `wanted` clusters, numbered from 0. Transparent, translucent and
 * opaque points are parted first. */
void split_points(Point *points, int count, int wanted);
/* Moves points between the clusters so that the squared error falls, and gives each cluster's
 * mass, which may be none. */
void refine_clusters(Point *points, int count, Mass masses[MAX_COLOURS]);
