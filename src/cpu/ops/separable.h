/* The separable filter's plain C and its AVX2 twin both get their taps and their scratch memory
 * from here. */
#pragma once

#include "cpu/ops/border.h"
#include "ops/filters.h"

/* The taps along one axis: taps[k] weighs the samples k before and k after the centre. */
typedef struct {
    int radius;
    const uint16_t *taps;
} FilterAxis;

FilterAxis filter_axis_x(const Op *op);
FilterAxis filter_axis_y(const Op *op);

/* An aligned row of column sums in the band's scratch, with room to extend it. */
void *filter_sums(const Pass *pass, const Band *band, size_t sum_bytes);

ALWAYS_INLINE void sharpen_row(const uint8_t *restrict in, uint8_t *restrict filtered, int count,
                               int32_t sharpen)
{
    for (int i = 0; i < count; i++)
        filtered[i] = sharpen_sample(in[i], filtered[i], sharpen);
}
