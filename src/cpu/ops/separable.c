/* The separable filter. Nothing is rounded between the axes, so their order is free: going down
 * first makes each output row from input rows alone, and no band repeats another's work. */
#include "cpu/ops/separable.h"

#include <stdlib.h>
#include <string.h>

#include "core/buffer.h"
#include "cpu/ops/averager.h"
#include "ops/coordinates.h"

enum { CHUNK = 512 }; /* samples summed at a time; a whole number of pixels that have alpha */

static FilterAxis filter_axis(const SeparableOp *op, bool filtered, int length)
{
    static const uint16_t identity = 1 << TAP_SHIFT;
    if (!filtered || length == 1)
        return (FilterAxis){.radius = 0, .taps = &identity};
    FilterAxis axis = {.radius = op->size / 2, .taps = &op->taps[op->size / 2]};
    while (axis.taps[axis.radius] == 0)
        axis.radius--;
    return axis;
}

FilterAxis filter_axis_x(const Op *op)
{
    return filter_axis(&op->separable, op->separable.along_x, op->in.width);
}

FilterAxis filter_axis_y(const Op *op)
{
    return filter_axis(&op->separable, op->separable.along_y, op->in.height);
}

static size_t margin_bytes(const Pass *pass, size_t sum_bytes)
{
    size_t samples = (size_t)pixel_offset(filter_axis_x(pass->op).radius, pass->in.channels);
    return round_up(samples * sum_bytes, BUFFER_ALIGNMENT);
}

void *filter_sums(const Pass *pass, const Band *band, size_t sum_bytes)
{
    return (uint8_t *)band->scratch + margin_bytes(pass, sum_bytes);
}

static const uint8_t *bordered_row(const Pass *pass, const Band *band, int y)
{
    return window_row(&band->in, border_index(pass->op->separable.border, y, pass->in.height));
}

static void sum_down(const Pass *pass, const Band *band, FilterAxis axis, int y,
                     uint16_t *restrict sums)
{
    const int count = shape_row_bytes(pass->in);
    const uint8_t *centre = window_row(&band->in, y);
    for (int i = 0; i < count; i++)
        sums[i] = (uint16_t)(axis.taps[0] * centre[i]);
    for (int k = 1; k <= axis.radius; k++) {
        const uint8_t *above = bordered_row(pass, band, y - k);
        const uint8_t *below = bordered_row(pass, band, y + k);
        const uint16_t tap = axis.taps[k];
        for (int i = 0; i < count; i++)
            sums[i] += (uint16_t)(tap * (above[i] + below[i]));
    }
}

static void filter_across(const uint16_t *sums, FilterAxis axis, int channels, int count,
                          uint8_t *restrict out)
{
    uint32_t totals[CHUNK];
    for (int i = 0; i < count; i++)
        totals[i] = (uint32_t)axis.taps[0] * sums[i];
    for (int k = 1; k <= axis.radius; k++) {
        const uint16_t *left = sums - pixel_offset(k, channels);
        const uint16_t *right = sums + pixel_offset(k, channels);
        const uint16_t tap = axis.taps[k];
        for (int i = 0; i < count; i++)
            totals[i] += (uint32_t)tap * left[i] + (uint32_t)tap * right[i];
    }
    for (int i = 0; i < count; i++)
        out[i] = (uint8_t)round_shift((int32_t)totals[i], 2 * TAP_SHIFT);
}

static void run_opaque(const Pass *pass, const Band *band)
{
    const SeparableOp *op = &pass->op->separable;
    const FilterAxis across = filter_axis_x(pass->op);
    const FilterAxis down = filter_axis_y(pass->op);
    const int channels = pass->in.channels;
    const int count = shape_row_bytes(pass->in);
    uint16_t *sums = filter_sums(pass, band, sizeof *sums);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        uint8_t *out = band_row(band, y);
        sum_down(pass, band, down, y, sums);
        extend_row(sums, pass->in.width, channels * sizeof *sums, across.radius, op->border);
        for (int i = 0; i < count; i += CHUNK)
            filter_across(sums + i, across, channels, min_int(CHUNK, count - i), out + i);
        if (op->sharpen > 0)
            sharpen_row(window_row(&band->in, y), out, count, op->sharpen);
    }
}

static void sum_across(const uint32_t *sums, FilterAxis axis, int channels, int count,
                       uint32_t *restrict totals)
{
    for (int i = 0; i < count; i++)
        totals[i] = axis.taps[0] * sums[i];
    for (int k = 1; k <= axis.radius; k++) {
        const uint32_t *left = sums - pixel_offset(k, channels);
        const uint32_t *right = sums + pixel_offset(k, channels);
        const uint32_t tap = axis.taps[k];
        for (int i = 0; i < count; i++)
            totals[i] += tap * (left[i] + right[i]);
    }
}

ALWAYS_INLINE void sharpen_with_alpha(int channels, const uint8_t *restrict in,
                                      uint8_t *restrict filtered, int width, int32_t sharpen)
{
    const int alpha = channels - 1;
    for (int x = 0; x < width; x++, in += channels, filtered += channels) {
        /* This uses masks and not branches, so that it vectorises. */
        const int32_t amount = sharpen & -(filtered[alpha] > 0);
        const int shown = -(in[alpha] > 0);
        for (int c = 0; c < alpha; c++)
            filtered[c] = (uint8_t)(sharpen_sample(in[c], filtered[c], amount) & shown);
        filtered[alpha] = in[alpha];
    }
}

static void run_with_alpha(const Pass *pass, const Band *band)
{
    const SeparableOp *op = &pass->op->separable;
    const FilterAxis across = filter_axis_x(pass->op);
    const FilterAxis down = filter_axis_y(pass->op);
    const int channels = pass->in.channels;
    const int count = shape_row_bytes(pass->in);
    uint32_t *sums = filter_sums(pass, band, sizeof *sums);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        uint8_t *out = band_row(band, y);
        memset(sums, 0, (size_t)count * sizeof *sums);
        for (int k = -down.radius; k <= down.radius; k++)
            pass->averager->add(sums, bordered_row(pass, band, y + k), count, channels,
                                down.taps[abs(k)]);
        extend_row(sums, pass->in.width, channels * sizeof *sums, across.radius, op->border);
        for (int i = 0; i < count; i += CHUNK) {
            uint32_t totals[CHUNK];
            int chunk = min_int(CHUNK, count - i);
            sum_across(sums + i, across, channels, chunk, totals);
            pass->averager->store(totals, 1 << 2 * TAP_SHIFT, chunk, channels, out + i);
        }
        if (op->sharpen > 0 && channels == 2)
            sharpen_with_alpha(2, window_row(&band->in, y), out, pass->in.width, op->sharpen);
        else if (op->sharpen > 0)
            sharpen_with_alpha(4, window_row(&band->in, y), out, pass->in.width, op->sharpen);
    }
}

RECOMPILED_FOR_AVX2 static void run_with_alpha_avx2(const Pass *pass, const Band *band)
{
    run_with_alpha(pass, band);
}

void describe_separable(Pass *pass)
{
    size_t sum_bytes = sizeof(uint16_t);
    pass->run = run_opaque;
    pass->halo = filter_axis_y(pass->op).radius;
    pass->cost = 0.3 + 0.1 * (filter_axis_x(pass->op).radius + pass->halo);
    pass->row_cost = 30 + 10 * filter_axis_x(pass->op).radius + 5 * pass->halo;
    if (has_alpha(pass->in.channels)) {
        sum_bytes = sizeof(uint32_t);
        pass->run = pass->isa == CPU_AVX2 ? run_with_alpha_avx2 : run_with_alpha;
        pass->cost *= 2;
    }
    pass->scratch_bytes =
        (size_t)shape_row_bytes(pass->in) * sum_bytes + 2 * margin_bytes(pass, sum_bytes);
}
