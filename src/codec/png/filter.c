#include "codec/png/filter.h"

ALWAYS_INLINE void filter_row(RowFilter filter, const uint8_t *row, const uint8_t *above,
                              Shape shape, uint8_t *out)
{
    int size = shape_row_bytes(shape), channels = shape.channels;
    int singly = size < channels + LANES ? size : channels;
    for (int at = 0; at < singly; at++)
        out[at] = row[at] - predict_byte(filter, row, above, at, channels);
    for (int next = singly; next < size; next += LANES) {
        int at = min_int(next, size - LANES); /* the last vector overlaps the one before */
        Vector prediction = predict(filter, vector_load(row + at - channels),
                                    vector_load(above + at), vector_load(above + at - channels));
        vector_store(out + at, vector_load(row + at) - prediction);
    }
}

void filter_rows(const Image *rows, RowFilter filter, uint8_t *filtered)
{
    for (int y = 0; y < rows->shape.height; y++, filtered += filtered_row_size(rows->shape)) {
        const uint8_t *row = image_row(rows, y), *above = row - rows->stride;
        filtered[0] = (uint8_t)filter;
        if (filter == FILTER_PAETH)
            filter_row(FILTER_PAETH, row, above, rows->shape, filtered + 1);
        else
            filter_row(filter, row, above, rows->shape, filtered + 1);
    }
}
