/* What --measure finds out about a result. A back end gives the sums and the thumbnail, in
 * integers, and the host derives the rest. */
#pragma once

#include "core/image.h"

enum { MEASURE_MEAN = 1, MEASURE_STD = 2, MEASURE_PHASH = 4 };
/* The measures that need ChannelSums. */
enum { MEASURE_SUMS = MEASURE_MEAN | MEASURE_STD };

/* Of each channel's samples, and of their squares. */
typedef struct {
    uint64_t samples[4], squares[4];
} ChannelSums;

/* The hash is made from the picture in gray at this size. */
enum { THUMBNAIL_SIDE = 32, THUMBNAIL_BYTES = THUMBNAIL_SIDE * THUMBNAIL_SIDE };

typedef struct {
    unsigned asked; /* MEASURE_ flags */
    Shape shape;    /* all zeros until it has been measured */
    ChannelSums sums;
    uint64_t phash;
} Measures;
