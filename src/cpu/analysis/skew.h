/* Finds the slope of a page's lines of text, and the colour of its paper. */
#pragma once

#include "core/error.h"
#include "core/image.h"

/* A slope is how far the lines fall in SLOPE_ONE pixels to the right. */
enum { SLOPE_ONE = 4096 };

/* The most that find_slope allocates. */
enum { SKEW_BYTES = 640 << 10 };

/* Searches from -`limit` to `limit`, which is at most a little over SLOPE_ONE. The slope is 0 if
 * none stands out. It fails only for want of memory. */
bool find_slope(const Image *page, int limit, int32_t *slope, Error *err);

/* Each channel's median. */
void find_paper(const Image *page, uint8_t colour[4]);
