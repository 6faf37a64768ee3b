/* This computes the taps for blur and sharpen. They equal those of OpenCV's 8-bit Gaussian blur,
 * bit for bit. */
#pragma once

#include "ops/op.h"

/* The largest whole sigma whose size fits a filter. */
enum { MAX_DERIVING_SIGMA = 42 };

/* The size that reaches three sigmas to each side. */
int gaussian_size(double sigma);
/* Sets the size and taps of a blank filter. A sigma of 0 is derived from the size. Outer taps that
 * round to 0 are left off, so the filter's size may be less, and 1 means that it does nothing. */
void gaussian_taps(SeparableOp *filter, int size, double sigma);
