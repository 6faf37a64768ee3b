#include "codec/png/filter.h"

/* Filters the bytes from `begin` up to `end`. */
ALWAYS_INLINE void filter_bytes(RowFilter filter, const uint8_t *row, const uint8_t *above,
                                int channels, int begin, int end, uint8_t *out)
{
    int singly = max_int(begin, channels);
    if (end < singly + LANES)
        singly = end;
    for (int at = begin; at < singly; at++)
        out[at - begin] = row[at] - predict_byte(filter, row, above, at, channels);
    for (int next = singly; next < end; next += LANES) {
        int at = min_int(next, end - LANES); /* the last vector overlaps the one before */
        Vector prediction = predict(filter, vector_load(row + at - channels),
                                    vector_load(above + at), vector_load(above + at - channels));
        vector_store(out + (at - begin), vector_load(row + at) - prediction);
    }
}

static void filter_in_row(const Image *rows, RowFilter filter, int y, int begin, int end,
                          uint8_t *out)
{
    const uint8_t *row = image_row(rows, y), *above = row - rows->stride;
    int channels = rows->shape.channels;
    if (filter == FILTER_PAETH)
        filter_bytes(FILTER_PAETH, row, above, channels, begin, end, out);
    else if (filter == FILTER_UP)
        filter_bytes(FILTER_UP, row, above, channels, begin, end, out);
    else
        filter_bytes(filter, row, above, channels, begin, end, out);
}

void filter_rows(const Image *rows, RowFilter filter, uint8_t *filtered)
{
    for (int y = 0; y < rows->shape.height; y++, filtered += filtered_row_size(rows->shape)) {
        filtered[0] = (uint8_t)filter;
        filter_in_row(rows, filter, y, 0, shape_row_bytes(rows->shape), filtered + 1);
    }
}

void filter_part(const Image *rows, RowFilter filter, size_t start, int size, uint8_t *part)
{
    size_t row_size = filtered_row_size(rows->shape);
    int y = (int)(start / row_size), begin = (int)(start % row_size) - 1;
    for (int done = 0; done < size; y++, begin = -1) {
        if (begin < 0) {
            part[done++] = (uint8_t)filter;
            begin = 0;
        }
        int count = min_int(size - done, shape_row_bytes(rows->shape) - begin);
        filter_in_row(rows, filter, y, begin, begin + count, part + done);
        done += count;
    }
}
