/* PNG's row filters, which store each byte as its difference from a prediction. A filtered row is
 * the filter's number and then those differences. */
#pragma once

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
