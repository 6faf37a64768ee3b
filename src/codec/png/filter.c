#include "codec/png/filter.h"

ALWAYS_INLINE Vector filter_vector(RowFilter filter, const uint8_t *at, const uint8_t *above,
                                   int channels)
{
    return vector_load(at) - predict(filter, vector_load(at - channels), vector_load(above),
                                     vector_load(above - channels));
}

/* Filters the bytes from `begin` up to `end`. */
ALWAYS_INLINE void filter_bytes(RowFilter filter, const uint8_t *row, const uint8_t *above,
                                int channels, int begin, int end, uint8_t *out)
{
    int singly = max_int(begin, channels);
    if (end < singly + LANES)
        singly = end;
    for (int at = begin; at < singly; at++)
        out[at - begin] = row[at] - predict_byte(filter, row, above, at, channels);
    if (singly == end)
        return;
    for (ptrdiff_t at = singly; at < end - LANES; at += LANES)
        vector_store(out + (at - begin), filter_vector(filter, row + at, above + at, channels));
    int last = end - LANES; /* it overlaps the vector before */
    vector_store(out + (last - begin), filter_vector(filter, row + last, above + last, channels));
}

ALWAYS_INLINE void filter_any_bytes(const Image *rows, RowFilter filter, int y, int begin, int end,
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

#ifdef __x86_64__
/* The same lines, compiled with instructions that leave their operands intact. */
__attribute__((target("avx2"))) static void
filter_in_row_avx2(const Image *rows, RowFilter filter, int y, int begin, int end, uint8_t *out)
{
    filter_any_bytes(rows, filter, y, begin, end, out);
}
#endif

static void filter_in_row(const Image *rows, RowFilter filter, int y, int begin, int end,
                          uint8_t *out)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        filter_in_row_avx2(rows, filter, y, begin, end, out);
        return;
    }
#endif
    filter_any_bytes(rows, filter, y, begin, end, out);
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
