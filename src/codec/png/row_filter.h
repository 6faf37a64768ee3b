/* PNG's row filters, which store each byte as its difference from a prediction. A filtered row is
 * the filter's number and then those differences. */
#pragma once

#include <stdlib.h>

#include "core/image.h"

typedef enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_COUNT
} RowFilter;

PORTABLE size_t filtered_row_size(Shape shape)
{
    return (size_t)shape.width * (size_t)shape.channels + 1;
}

PORTABLE size_t filtered_size(Shape shape)
{
    return filtered_row_size(shape) * (size_t)shape.height;
}

/* Whichever of the three is nearest to left + above - corner. */
PORTABLE int paeth_sample(int left, int above, int corner)
{
    int to_left = abs(above - corner), to_above = abs(left - corner);
    int to_corner = abs(left + above - 2 * corner);
    int other = to_above <= to_corner ? above : corner;
    return to_left <= min_int(to_above, to_corner) ? left : other;
}

PORTABLE int predict_sample(RowFilter filter, int left, int above, int corner)
{
    switch (filter) {
    case FILTER_SUB:
        return left;
    case FILTER_UP:
        return above;
    case FILTER_AVERAGE:
        return (left + above) / 2;
    case FILTER_PAETH:
        return paeth_sample(left, above, corner);
    default:
        return 0;
    }
}
