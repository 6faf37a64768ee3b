/* Applies and undoes PNG's row filters on the CPU. */
#pragma once

#include "codec/png/row_filter.h"
#include "codec/png/vector.h"

/* Rows go quickest through unfilter_rows in multiples of this. */
enum { UNFILTER_GROUP = LANES };

/* In all of these, the row above the first must be there, unfiltered; above the picture, zeros. */

/* Writes the filtered rows end to end. They may replace rows that are no longer needed. */
void filter_rows(const Image *rows, RowFilter filter, uint8_t *filtered);
/* Writes `size` of the bytes that filter_rows would, from byte `start` on. */
void filter_part(const Image *rows, RowFilter filter, size_t start, int size, uint8_t *part);
/* Works in place. The byte before each row is its filter, and is below FILTER_COUNT. */
void unfilter_rows(const Image *rows);

/* As paeth_sample, but put in terms that fit a byte: the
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
    return (uint8_t)predict_sample(filter, left, above[at], corner);
}
