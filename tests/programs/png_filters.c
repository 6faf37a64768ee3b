/* PNG's filters as a processor without SSE2 compiles them, against the program's own and against
 * the specification's Paeth predictor. */
#include <stdio.h>
#include <stdlib.h>

#include "core/image.h"

#undef __SSE2__
#define filter_rows portable_filter_rows
#define filter_part portable_filter_part
#define unfilter_rows portable_unfilter_rows
#include "codec/png/filter.c"   // NOLINT(bugprone-suspicious-include): to compile it another way
#include "codec/png/unfilter.c" // NOLINT(bugprone-suspicious-include)
#undef filter_rows

void filter_rows(const Image *rows, RowFilter filter, uint8_t *filtered);

enum { WIDTH = 83, HEIGHT = 35, STRIDE = WIDTH * 4 + 1, SIZE = STRIDE * (HEIGHT + 1) };

static int paeth(int left, int above, int corner)
{
    int estimate = left + above - corner;
    int to_left = abs(estimate - left), to_above = abs(estimate - above);
    int to_corner = abs(estimate - corner);
    if (to_left <= to_above && to_left <= to_corner)
        return left;
    return to_above <= to_corner ? above : corner;
}

static bool paeth_is_right(void)
{
    const Vector zero = {0}, lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (int all = 0; all < 1 << 24; all += LANES) {
        uint8_t left = (uint8_t)(all >> 16), above = (uint8_t)(all >> 8), corner = (uint8_t)all;
        Vector predicted = predict_paeth(zero + left, zero + above, lanes + corner);
        for (int lane = 0; lane < LANES; lane++)
            if (predicted[lane] != paeth(left, above, corner + lane) ||
                predicted[lane] != paeth_sample(left, above, corner + lane))
                return false;
    }
    return true;
}

static bool filters_agree(RowFilter filter, int channels)
{
    uint8_t original[SIZE] = {0}, portable[SIZE] = {0}, native[SIZE] = {0};
    Shape shape = {WIDTH, HEIGHT, channels};
    size_t stride = filtered_row_size(shape);
    Image picture = {original + stride + 1, stride, shape};
    uint32_t state = 1;
    for (int y = 0; y < HEIGHT; y++) {
        image_row(&picture, y)[-1] = (uint8_t)filter;
        for (int at = 0; at < shape_row_bytes(shape); at++) {
            state = state * 1664525 + 1013904223;
            image_row(&picture, y)[at] = (uint8_t)(state >> 24);
        }
    }
    filter_rows(&picture, filter, native + stride);
    portable_filter_rows(&picture, filter, portable + stride);
    if (memcmp(native, portable, SIZE) != 0)
        return false;
    portable_unfilter_rows(&(Image){portable + stride + 1, stride, shape});
    return memcmp(portable, original, SIZE) == 0;
}

int main(void)
{
    if (!paeth_is_right()) {
        puts("the Paeth predictor is wrong");
        return 1;
    }
    for (RowFilter filter = FILTER_NONE; filter < FILTER_COUNT; filter++) {
        for (int channels = 1; channels <= 4; channels++) {
            if (!filters_agree(filter, channels)) {
                printf("filter %d differs with %d channels\n", (int)filter, channels);
                return 1;
            }
        }
    }
    return 0;
}
