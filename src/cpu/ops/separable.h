/* What the separable filter shares with its twin. */
#pragma once

#include "cpu/ops/ops.h"
#include "ops/filters.h"

/* The taps along one axis: taps[k] weighs the samples k before and k after the centre. */
typedef struct {
    int radius;
    const uint16_t *taps;
} FilterAxis;

FilterAxis filter_axis_x(const Op *op);
FilterAxis filter_axis_y(const Op *op);
