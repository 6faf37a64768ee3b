/* PNG's row filters, which store each byte as its difference from a prediction. A filtered row is
 * the filter's number and then those differences. */
#pragma once

#include "codec/png/vector.h"
#include "core/image.h"

typedef enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH,
    FILTER_COUNT
} RowFilter;

/* Rows go quickest through unfilter_rows in multiples of this. */
enum { UNFILTER_GROUP = LANES };

static inline size_t filtered_row_size(Shape shape)
{
    return (size_t)shape.width * (size_t)shape.channels + 1;
}

/* In both of these, the row above the first must be there, unfiltered; above the picture, zeros. */

/* Writes the filtered rows end to end. They may replace rows that are no longer needed. */
void filter_rows(const Image *rows, RowFilter filter, uint8_t *filtered);
/* Works in place. The byte before each row is its filter, and is below FILTER_COUNT. */
void unfilter_rows(const Image *rows);

/* Whichever of the three is nearest to left + above - corner. Put in terms that fit a byte: the
 * higher neighbour wins if it rises above the corner at least twice as far as the lower falls below
 * it, the lower wins in the opposite case, and otherwise the corner does. */
static inline Vector predict_paeth(Vector left, Vector above, Vector corner)
{
    Vector rise = vector_excess(vector_max(left, above), corner);
    Vector fall = vector_excess(corner, vector_min(left, above));
    Vector higher_wins = (Vector)(vector_excess(fall, vector_excess(rise, fall)) == 0);
    Vector lower_wins = (Vector)(vector_excess(rise, vector_excess(fall, rise)) == 0);
    return corner + (rise & higher_wins) - (fall & lower_wins);
}

ALWAYS_INLINE Vector predict(RowFilter filter, Vector left, Vector above, Vector corner)
{
    switch (filter) {
    case FILTER_SUB:
        return left;
    case FILTER_UP:
        return above;
    case FILTER_AVERAGE:
        return vector_mean(left, above);
    case FILTER_PAETH:
        return predict_paeth(left, above, corner);
    default:
        return (Vector){0};
    }
}

/* For byte `at` of a row, where a whole vector does not fit. */
static inline uint8_t predict_byte(RowFilter filter, const uint8_t *row, const uint8_t *above,
                                   int at, int channels)
{
    uint8_t left = at < channels ? 0 : row[at - channels];
    uint8_t corner = at < channels ? 0 : above[at - channels];
    return predict(filter, (Vector){left}, (Vector){above[at]}, (Vector){corner})[0];
}
