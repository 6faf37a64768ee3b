/* Resampling with alpha, on premultiplied int32 samples. */
#include <string.h>

#include "cpu/ops/resample.h"
#include "ops/alpha.h"

enum { CHUNK = 512 }; /* samples summed at a time; a whole number of pixels */

ALWAYS_INLINE void premultiply_row(int channels, const uint8_t *restrict in, int32_t *restrict out,
                                   int width)
{
    const int alpha = channels - 1;
    for (int x = 0; x < width; x++, in += channels, out += channels) {
        for (int c = 0; c < alpha; c++)
            out[c] = premultiplied_colour(in[c], in[alpha]);
        out[alpha] = premultiplied_alpha(in[alpha]);
    }
}

ALWAYS_INLINE void unpremultiply_row(int channels, const int32_t *restrict in,
                                     uint8_t *restrict out, int width)
{
    const int alpha = channels - 1;
    for (int x = 0; x < width; x++, in += channels, out += channels) {
        for (int c = 0; c < alpha; c++)
            out[c] = straight_colour(in[c], in[alpha]);
        out[alpha] = straight_alpha(in[alpha]);
    }
}

ALWAYS_INLINE void store_pixel(int channels, const int64_t *sums, int32_t *out)
{
    const int32_t alpha = resampled_alpha(sums[channels - 1]);
    for (int c = 0; c < channels - 1; c++)
        out[c] = resampled_colour(sums[c], alpha);
    out[channels - 1] = alpha;
}

ALWAYS_INLINE void resample_across(int channels, ResampleAxis axis, const int32_t *restrict in,
                                   int32_t *restrict out, int width)
{
    for (int x = 0; x < width; x++, out += channels) {
        const int32_t *weights = axis_weights(&axis, x);
        const int32_t *pixel = in + pixel_offset(axis.first[x], channels);
        int64_t sums[4] = {0};
        for (int k = 0; k < axis.taps; k++, pixel += channels)
            for (int c = 0; c < channels; c++)
                sums[c] += (int64_t)weights[k] * pixel[c];
        store_pixel(channels, sums, out);
    }
}

ALWAYS_INLINE void resample_down(int channels, ResampleAxis axis, const Window *in, int y,
                                 int32_t *restrict out, int width)
{
    const int32_t *weights = axis_weights(&axis, y);
    for (int start = 0; start < width * channels; start += CHUNK) {
        const int count = min_int(CHUNK, width * channels - start);
        int64_t sums[CHUNK];
        memset(sums, 0, (size_t)count * sizeof *sums);
        for (int k = 0; k < axis.taps; k++) {
            const int32_t *samples = (const int32_t *)window_row(in, axis.first[y] + k) + start;
            for (int i = 0; i < count; i++)
                sums[i] += (int64_t)weights[k] * samples[i];
        }
        for (int i = 0; i < count; i += channels)
            store_pixel(channels, sums + i, out + start + i);
    }
}

ALWAYS_INLINE void resample_band(int channels, const Pass *pass, const Band *band)
{
    const ResampleOp *op = &pass->op->resample;
    const ResampleStep step = resample_step(pass);
    const int width = pass->out.width;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        void *out = band_row(band, y);
        if (step == RESAMPLE_DOWN) {
            resample_down(channels, op->y, &band->in, y, out, width);
            continue;
        }
        const void *in = window_row(&band->in, y);
        if (step == RESAMPLE_PREMULTIPLY)
            premultiply_row(channels, in, out, width);
        else if (step == RESAMPLE_ACROSS)
            resample_across(channels, op->x, in, out, width);
        else
            unpremultiply_row(channels, in, out, width);
    }
}

void resample_with_alpha(const Pass *pass, const Band *band)
{
    if (pass->op->in.channels == 2)
        resample_band(2, pass, band);
    else
        resample_band(4, pass, band);
}
