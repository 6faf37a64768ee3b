/* The heat equation, as a pass for each step between one that widens the samples and one that
 * narrows them. A wide colour sample also has a flag that says whether it is held. A wide alpha
 * sample is the byte, unscaled. */
#include "ops/diffuse.h"

#include "cpu/ops/ops.h"

enum { HELD = 1 << 30 };

static int32_t heat(int32_t sample)
{
    return sample & ~HELD;
}

static const int32_t *wide_row(const Pass *pass, const Band *band, int y)
{
    return (const int32_t *)window_row(&band->in, clamp_int(y, 0, pass->in.height - 1));
}

ALWAYS_INLINE void widen_row(int channels, const uint8_t *restrict in, int32_t *restrict out,
                             int width, int hold)
{
    for (int x = 0; x < width; x++, in += channels, out += channels) {
        for (int c = 0; c < channels; c++) {
            int32_t colour = diffuse_load(in[c]) | (in[c] >= hold ? HELD : 0);
            out[c] = c < colour_count(channels) ? colour : in[c];
        }
    }
}

static void run_widen(const Pass *pass, const Band *band)
{
    for (int y = band->rows.first; y < band->rows.end; y++)
        WITH_CHANNELS(pass->in.channels, widen_row, window_row(&band->in, y),
                      (int32_t *)band_row(band, y), pass->in.width, pass->op->diffuse.hold);
}

ALWAYS_INLINE void narrow_row(int channels, const int32_t *restrict in, uint8_t *restrict out,
                              int width)
{
    const int colours = colour_count(channels);
    for (int x = 0; x < width; x++, in += channels, out += channels) {
        bool shows = !has_alpha(channels) || in[colours] > 0;
        for (int c = 0; c < colours; c++)
            out[c] = shows ? diffuse_store(heat(in[c])) : 0;
        if (has_alpha(channels))
            out[colours] = (uint8_t)in[colours];
    }
}

static void run_narrow(const Pass *pass, const Band *band)
{
    for (int y = band->rows.first; y < band->rows.end; y++)
        WITH_CHANNELS(pass->out.channels, narrow_row, wide_row(pass, band, y), band_row(band, y),
                      pass->out.width);
}

/* A run of samples, and the runs that lie above, below, left and right of it. */
typedef struct {
    const int32_t *centre, *sides[4];
    int count;
} Cross;

static void step_opaque(Cross in, int32_t rate, int32_t *restrict out)
{
    for (int i = 0; i < in.count; i++) {
        int32_t centre = heat(in.centre[i]);
        int32_t inflow = -4 * centre;
        for (int side = 0; side < 4; side++)
            inflow += heat(in.sides[side][i]);
        int32_t stepped = diffuse_step(centre, inflow, rate);
        out[i] = in.centre[i] & HELD ? in.centre[i] : stepped;
    }
}

/* Redoes the pixels of step_opaque that have a fainter neighbour, and puts alpha back. */
static void weigh_by_alpha(Cross in, int channels, int32_t rate, int32_t *restrict out)
{
    for (int alpha = channels - 1; alpha < in.count; alpha += channels) {
        out[alpha] = in.centre[alpha];
        int faintest = in.centre[alpha];
        for (int side = 0; side < 4; side++)
            faintest = min_int(faintest, in.sides[side][alpha]);
        if (faintest == in.centre[alpha])
            continue;
        uint16_t conductances[4];
        for (int side = 0; side < 4; side++)
            conductances[side] = diffuse_conductance(in.centre[alpha], in.sides[side][alpha]);
        for (int i = alpha - channels + 1; i < alpha; i++) {
            int32_t centre = heat(in.centre[i]);
            int32_t neighbours[4];
            for (int side = 0; side < 4; side++)
                neighbours[side] = heat(in.sides[side][i]);
            int32_t inflow = diffuse_weighed_inflow(centre, neighbours, conductances);
            out[i] = in.centre[i] & HELD ? in.centre[i] : diffuse_step(centre, inflow, rate);
        }
    }
}

/* Steps columns that all have a neighbour on the left or all lack one, and likewise on the right.
 */
static void step_columns(const Pass *pass, const Band *band, int y, Span columns)
{
    const Shape shape = pass->op->in;
    const ptrdiff_t start = pixel_offset(columns.first, shape.channels);
    const int32_t *centre = wide_row(pass, band, y) + start;
    Cross in = {.centre = centre,
                .sides = {wide_row(pass, band, y - 1) + start, wide_row(pass, band, y + 1) + start,
                          columns.first > 0 ? centre - shape.channels : centre,
                          columns.end < shape.width ? centre + shape.channels : centre},
                .count = span_length(columns) * shape.channels};
    int32_t *out = (int32_t *)band_row(band, y) + start;
    step_opaque(in, pass->op->diffuse.rate, out);
    if (has_alpha(shape.channels))
        weigh_by_alpha(in, shape.channels, pass->op->diffuse.rate, out);
}

static void run_step(const Pass *pass, const Band *band)
{
    const int width = pass->in.width;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        step_columns(pass, band, y, (Span){0, 1});
        if (width > 1) {
            step_columns(pass, band, y, (Span){1, width - 1});
            step_columns(pass, band, y, (Span){width - 1, width});
        }
    }
}

RECOMPILED_FOR_AVX2 static void run_step_avx2(const Pass *pass, const Band *band)
{
    run_step(pass, band);
}

void describe_diffuse(Pass *pass)
{
    Shape wide = pass->in;
    wide.channels *= sizeof(int32_t);
    pass->count = pass->op->diffuse.steps + 2;
    pass->cost = has_alpha(pass->in.channels) ? 0.6 : 0.15;
    if (pass->index == 0) {
        pass->run = run_widen;
        pass->out = wide;
    } else if (pass->index <= pass->op->diffuse.steps) {
        pass->run = pass->isa == CPU_AVX2 ? run_step_avx2 : run_step;
        pass->in = pass->out = wide;
        pass->halo = 1;
    } else {
        pass->run = run_narrow;
        pass->in = wide;
    }
}
