/* Windows placed as a planner places them, with weights that are as harsh as op.h allows. */
#include "draw.h"

enum { ONE = 1 << RESAMPLE_SHIFT };

/* They sum to one. The negative ones total a quarter at most. */
static void draw_weights(Rng *rng, int32_t *weights, int taps)
{
    const int negative = taps > 1 && !draw_one_in(rng, 3) ? draw_int(rng, 0, ONE / 4) : 0;
    const int lump = draw_one_in(rng, 4) ? ONE : max_int(ONE / taps, 1);
    for (int left = ONE + negative; left > 0;) {
        int share = min_int(draw_int(rng, 1, 2 * lump), left);
        weights[draw_int(rng, 0, taps - 1)] += share;
        left -= share;
    }
    weights[draw_int(rng, 0, taps - 1)] -= negative / 2;
    weights[draw_int(rng, 0, taps - 1)] -= negative - negative / 2;
}

static int draw_length(Rng *rng, int inputs)
{
    switch (draw_int(rng, 0, 5)) {
    case 0:
        return draw_int(rng, 1, 3);
    case 1:
        return draw_int(rng, inputs, inputs + inputs / 2 + 40);
    case 2:
        return draw_int(rng, 1, inputs);
    default:
        return draw_int(rng, ceil_div(inputs, 5), inputs);
    }
}

/* Changes `*length` from the inputs' to the outputs'. */
static ResampleAxis draw_axis(Rng *rng, int *length, bool nearest)
{
    const int inputs = *length;
    const int outputs = *length = draw_length(rng, inputs);
    const int cut = draw_one_in(rng, 3) ? draw_int(rng, 0, (inputs - 1) / 2) : 0;
    const double step = (double)(inputs - 2 * cut) / outputs;
    const int widths = draw_int(rng, 1, 6);
    const int reach = (int)(widths * (step > 1 ? step : 1)) + draw_int(rng, 0, 1);
    const int taps = nearest ? 1 : min_int(reach, inputs);

    int32_t *first = take((size_t)outputs * sizeof *first);
    int32_t *weights = nearest ? NULL : take((size_t)outputs * (size_t)taps * sizeof *weights);
    for (int i = 0; i < outputs; i++) {
        first[i] = clamp_int(cut + (int)((i + 0.5) * step) - taps / 2, 0, inputs - taps);
        if (weights)
            draw_weights(rng, weights + (size_t)i * (size_t)taps, taps);
    }
    return (ResampleAxis){.taps = taps, .first = first, .weights = weights};
}

void draw_resample(Op *op, Rng *constants, Rng *rng)
{
    ResampleOp *resample = &op->resample;
    const int axes = draw_int(constants, 0, 5);
    resample->nearest = draw_one_in(constants, 6);
    resample->vertical_first = axes > 1 && !resample->nearest && draw_one_in(constants, 4);
    if (axes != 0)
        resample->x = draw_axis(rng, &op->out.width, resample->nearest);
    if (axes != 1)
        resample->y = draw_axis(rng, &op->out.height, resample->nearest);
}
