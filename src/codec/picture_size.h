#pragma once

#include <inttypes.h>

#include "core/error.h"
#include "core/image.h"

/* Refuses an input that is too large, and names the limit. */
static inline bool check_picture_size(Shape shape, uint64_t max_pixels, int max_side, Error *err)
{
    if (shape_pixels(shape) > max_pixels)
        return error_set(err, ERR_INPUT,
                         "%dx%d is over the limit of %" PRIu64 " pixels (--max-pixels)",
                         shape.width, shape.height, max_pixels);
    if (shape.width > max_side || shape.height > max_side)
        return error_set(err, ERR_INPUT, "%dx%d is over the limit of %d pixels a side", shape.width,
                         shape.height, max_side);
    return true;
}
