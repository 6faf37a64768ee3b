/* The tables of a ColourOp, and its arithmetic on one pixel. A pixel is a word here, with red in
 * its lowest byte. */
#pragma once

#include "ops/rounding.h"

/* Light has 14 bits, as in Little CMS's own path for bytes, so that the two agree exactly. */
enum { LIGHT_SHIFT = 14, FULL_LIGHT = 1 << LIGHT_SHIFT };

/* For profiles that are three curves and a matrix, as nearly all are. */
typedef struct __attribute__((aligned(16))) ColourCurves {
    uint16_t lights[3][256];        /* up to FULL_LIGHT */
    uint8_t levels[FULL_LIGHT + 1]; /* of each light */
} ColourCurves;

enum { GRID_SIDE = 33, GRID_NODES = GRID_SIDE * GRID_SIDE * GRID_SIDE };
enum { GRID_RED_STEP = GRID_SIDE * GRID_SIDE, GRID_GREEN_STEP = GRID_SIDE, GRID_BLUE_STEP = 1 };
/* A position counts cells with this many bits of fraction. */
enum {
    CELL_SHIFT = 10,
    WHOLE_CELL = 1 << CELL_SHIFT,
    LAST_POSITION = (GRID_SIDE - 1) * WHOLE_CELL
};
/* A node holds three levels of ten bits, two of which are a fraction. */
enum { NODE_BITS = 10, NODE_MASK = (1 << NODE_BITS) - 1, NODE_SHIFT = 2 };

typedef struct __attribute__((aligned(16))) {
    uint16_t of_level[3][256]; /* up to LAST_POSITION */
} GridPositions;

/* For all other profiles: a 3D table, with tetrahedral interpolation. */
typedef struct ColourGrid {
    GridPositions positions;
    uint32_t nodes[GRID_NODES]; /* no level is above 255 */
} ColourGrid;

PORTABLE uint32_t sample_of(uint32_t pixel, int channel)
{
    return pixel >> 8 * channel & 0xFF;
}

/* Both conversions give 0 for the fourth byte. */
PORTABLE uint32_t convert_by_curves(const ColourCurves *curves, const int32_t weights[3][3],
                                    uint32_t pixel)
{
    int32_t red = curves->lights[0][sample_of(pixel, 0)];
    int32_t green = curves->lights[1][sample_of(pixel, 1)];
    int32_t blue = curves->lights[2][sample_of(pixel, 2)];
    uint32_t result = 0;
    for (int c = 0; c < 3; c++) {
        int32_t sum = weights[c][0] * red + weights[c][1] * green + weights[c][2] * blue;
        int light = clamp_int(round_shift(sum, LIGHT_SHIFT), 0, FULL_LIGHT);
        result |= (uint32_t)curves->levels[light] << 8 * c;
    }
    return result;
}

/* An axis is one number, with the fraction above the step to the next node, so that sorting the
 * numbers sorts the axes by their fractions. */
enum { AXIS_SHIFT = 16, AXIS_STEP_MASK = (1 << AXIS_SHIFT) - 1 };

PORTABLE int locate_on_axis(int position, int step, int *corner)
{
    int cell = min_int(position >> CELL_SHIFT, GRID_SIDE - 2);
    *corner += cell * step;
    return (position - cell * WHOLE_CELL) << AXIS_SHIFT | step;
}

/* Walks from the cell's first corner to its last, along the axis with the largest fraction first.
 */
PORTABLE uint32_t convert_by_grid(const GridPositions *positions, const uint32_t *nodes,
                                  uint32_t pixel)
{
    int at = 0;
    int red = locate_on_axis(positions->of_level[0][sample_of(pixel, 0)], GRID_RED_STEP, &at);
    int green = locate_on_axis(positions->of_level[1][sample_of(pixel, 1)], GRID_GREEN_STEP, &at);
    int blue = locate_on_axis(positions->of_level[2][sample_of(pixel, 2)], GRID_BLUE_STEP, &at);
    int first = max_int(red, max_int(green, blue)), last = min_int(red, min_int(green, blue));
    const int axes[4] = {first, red + green + blue - first - last, last, 0};

    int32_t sums[3] = {0, 0, 0};
    int left = WHOLE_CELL;
    for (int i = 0; i < 4; i++) {
        int fraction = axes[i] >> AXIS_SHIFT;
        uint32_t node = nodes[at];
        for (int c = 0; c < 3; c++)
            sums[c] += (left - fraction) * (int32_t)(node >> NODE_BITS * c & NODE_MASK);
        left = fraction;
        at += axes[i] & AXIS_STEP_MASK;
    }
    uint32_t result = 0;
    for (int c = 0; c < 3; c++)
        result |= (uint32_t)round_shift(sums[c], CELL_SHIFT + NODE_SHIFT) << 8 * c;
    return result;
}
