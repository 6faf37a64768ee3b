/* Resampling: a pass for each axis that changes. */
#include "cpu/ops/resample.h"

#include <string.h>

#include "ops/rounding.h"

enum { MAX_STEPS = 4, CHUNK = 1024 };

static int list_steps(const Op *op, ResampleStep steps[MAX_STEPS])
{
    const ResampleOp *resample = &op->resample;
    const bool alpha = has_alpha(op->in.channels);
    int count = 0;
    if (resample->nearest || (!alpha && !resample->x.taps && !resample->y.taps)) {
        steps[count++] = RESAMPLE_PICK;
        return count;
    }
    if (alpha)
        steps[count++] = RESAMPLE_PREMULTIPLY;
    if (resample->y.taps && resample->vertical_first)
        steps[count++] = RESAMPLE_DOWN;
    if (resample->x.taps)
        steps[count++] = RESAMPLE_ACROSS;
    if (resample->y.taps && !resample->vertical_first)
        steps[count++] = RESAMPLE_DOWN;
    if (alpha)
        steps[count++] = RESAMPLE_UNPREMULTIPLY;
    return count;
}

ResampleStep resample_step(const Pass *pass)
{
    ResampleStep steps[MAX_STEPS] = {0};
    list_steps(pass->op, steps);
    return steps[pass->index];
}

ALWAYS_INLINE void pick_row(int channels, const int32_t *columns, const uint8_t *restrict in,
                            uint8_t *restrict out, int width)
{
    for (int x = 0; x < width; x++, out += channels)
        memcpy(out, in + pixel_offset(columns[x], channels), (size_t)channels);
}

static void run_pick(const Pass *pass, const Band *band)
{
    const ResampleOp *op = &pass->op->resample;
    const Shape shape = pass->out;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, op->y.taps ? op->y.first[y] : y);
        if (op->x.taps)
            WITH_CHANNELS(shape.channels, pick_row, op->x.first, in, band_row(band, y),
                          shape.width);
        else
            memcpy(band_row(band, y), in, (size_t)shape_row_bytes(shape));
    }
}

ALWAYS_INLINE void resample_row(int channels, ResampleAxis axis, const uint8_t *restrict in,
                                uint8_t *restrict out, int width)
{
    for (int x = 0; x < width; x++, out += channels) {
        const int32_t *weights = axis_weights(&axis, x);
        const uint8_t *pixel = in + pixel_offset(axis.first[x], channels);
        int32_t sums[3] = {0};
        for (int k = 0; k < axis.taps; k++, pixel += channels)
            for (int c = 0; c < channels; c++)
                sums[c] += weights[k] * pixel[c];
        for (int c = 0; c < channels; c++)
            out[c] = clamp_byte(round_shift(sums[c], RESAMPLE_SHIFT));
    }
}

static void run_across(const Pass *pass, const Band *band)
{
    const ResampleAxis axis = pass->op->resample.x;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        if (pass->in.channels == 1)
            resample_row(1, axis, window_row(&band->in, y), band_row(band, y), pass->out.width);
        else
            resample_row(3, axis, window_row(&band->in, y), band_row(band, y), pass->out.width);
    }
}

static void resample_columns(const ResampleAxis *axis, const Band *band, int y, int start,
                             int count)
{
    const int32_t *weights = axis_weights(axis, y);
    int32_t sums[CHUNK];
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int k = 0; k < axis->taps; k++) {
        const uint8_t *in = window_row(&band->in, axis->first[y] + k) + start;
        for (int i = 0; i < count; i++)
            sums[i] += weights[k] * in[i];
    }
    uint8_t *out = band_row(band, y) + start;
    for (int i = 0; i < count; i++)
        out[i] = clamp_byte(round_shift(sums[i], RESAMPLE_SHIFT));
}

static void run_down(const Pass *pass, const Band *band)
{
    const int count = shape_row_bytes(pass->out);
    for (int y = band->rows.first; y < band->rows.end; y++)
        for (int i = 0; i < count; i += CHUNK)
            resample_columns(&pass->op->resample.y, band, y, i, min_int(CHUNK, count - i));
}

static Span reach_down(const Pass *pass, Span rows)
{
    const ResampleAxis *axis = &pass->op->resample.y;
    return (Span){axis->first[rows.first], axis->first[rows.end - 1] + axis->taps};
}

static Shape shape_after(const Op *op, ResampleStep step, Shape shape)
{
    switch (step) {
    case RESAMPLE_PREMULTIPLY:
        shape.channels *= sizeof(int32_t);
        return shape;
    case RESAMPLE_ACROSS:
        shape.width = op->out.width;
        return shape;
    case RESAMPLE_DOWN:
        shape.height = op->out.height;
        return shape;
    default:
        return op->out;
    }
}

void describe_resample(Pass *pass)
{
    const ResampleOp *op = &pass->op->resample;
    ResampleStep steps[MAX_STEPS] = {0};
    pass->count = list_steps(pass->op, steps);
    for (int earlier = 0; earlier < pass->index; earlier++)
        pass->in = shape_after(pass->op, steps[earlier], pass->in);
    const ResampleStep step = steps[pass->index];
    pass->out = shape_after(pass->op, step, pass->in);

    pass->run = run_pick;
    pass->cost = 0.3;
    if (step == RESAMPLE_ACROSS) {
        pass->run = run_across;
        pass->cost = 0.2 * op->x.taps;
    } else if (step == RESAMPLE_DOWN) {
        pass->run = run_down;
        pass->cost = 0.1 * op->y.taps;
        pass->row_cost += 2 * op->y.taps;
    }
    if (step == RESAMPLE_DOWN || (step == RESAMPLE_PICK && op->y.taps))
        pass->reach = reach_down;
    if (step != RESAMPLE_PICK && has_alpha(pass->op->in.channels)) {
        pass->run = resample_with_alpha;
        pass->cost /= 2; /* its samples have four bytes */
    }
}
