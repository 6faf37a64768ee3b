#include "cpu/ops/averager.h"

#include "cpu/ops/ops.h"
#include "ops/alpha.h"

ALWAYS_INLINE void add_pixels(int channels, uint32_t *restrict sums, const uint8_t *restrict in,
                              int count, uint32_t weight)
{
    const int colours = colour_count(channels);
    for (int i = 0; i < count; i += channels) {
        uint32_t share = has_alpha(channels) ? weight * in[i + colours] : weight;
        for (int c = 0; c < channels; c++)
            sums[i + c] += c < colours ? share * in[i + c] : share;
    }
}

static void add(uint32_t *sums, const uint8_t *in, int count, int channels, uint32_t weight)
{
    WITH_CHANNELS(has_alpha(channels) ? channels : 1, add_pixels, sums, in, count, weight);
}

/* round_divide by way of a reciprocal, which vectorises. With the added half, the quotient lies
 * 2^-17 or more from any whole number: far beyond a double's error. */
static void store_opaque(const uint32_t *restrict sums, uint32_t total_weight, int count,
                         uint8_t *restrict out)
{
    const double reciprocal = 1.0 / total_weight;
    const uint32_t half = total_weight / 2;
    for (int i = 0; i < count; i++)
        out[i] = (uint8_t)(int32_t)(((int32_t)(sums[i] + half) + 0.5) * reciprocal);
}

static void store(const uint32_t *sums, uint32_t total_weight, int count, int channels,
                  uint8_t *out)
{
    if (!has_alpha(channels)) {
        store_opaque(sums, total_weight, count, out);
        return;
    }
    for (int alpha = channels - 1; alpha < count; alpha += channels) {
        out[alpha] = (uint8_t)round_divide(sums[alpha], total_weight);
        for (int i = alpha - channels + 1; i < alpha; i++)
            out[i] = averaged_colour(sums[i], sums[alpha], out[alpha]);
    }
}

const Averager plain_averager = {add, store};
