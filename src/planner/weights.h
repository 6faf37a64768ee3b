/* This computes the integer weights of the resampling filters. They equal Pillow's, bit for bit. */
#pragma once

#include "core/base.h"

typedef enum { FILTER_LANCZOS, FILTER_BICUBIC, FILTER_BILINEAR, FILTER_BOX, FILTER_NEAREST } Filter;

/* By Filter, ended by NULL. */
extern const char *const filter_names[];

/* The inputs that one output weighs. Input j lies between j and j + 1. */
typedef struct {
    double centre;
    int first, count;
} TapWindow;

/* A filter, widened to suit the scale. Not for FILTER_NEAREST, which has no weights. */
typedef struct {
    Filter filter;
    double radius;             /* in inputs */
    double step;               /* from one input to the next, in the filter's own units */
    double turn_sin, turn_cos; /* of a third of pi times `step` */
} Kernel;

/* `scale` is the number of inputs to an output. */
Kernel kernel_make(Filter filter, double scale);
TapWindow kernel_window(const Kernel *kernel, double centre, int input_count);
/* Writes the window's weights, scaled by 2^RESAMPLE_SHIFT. `scratch` has room for as many. */
void kernel_weigh(const Kernel *kernel, TapWindow window, double *scratch, int32_t *weights);
