/* Affine warps. */
#include "cpu/ops/warp.h"

#include <string.h>

#include "cpu/ops/ops.h"
#include "ops/warp.h"

/* The input, and what lies round it. */
typedef struct {
    Window rows;
    Shape shape;
    uint8_t fill[4];
} Plane;

ALWAYS_INLINE void blend_corners(int channels, const WarpSite *site, const uint8_t *const pixels[4],
                                 uint8_t *out)
{
    uint8_t corners[16];
    for (int k = 0; k < 4; k++)
        for (int c = 0; c < channels; c++)
            corners[4 * k + c] = pixels[k][c];
    warp_blend(site, corners, channels, out);
}

static const uint8_t *pixel_or_fill(const Plane *in, int x, int y)
{
    bool inside = x >= 0 && x < in->shape.width && y >= 0 && y < in->shape.height;
    return inside ? window_row(&in->rows, y) + pixel_offset(x, in->shape.channels) : in->fill;
}

ALWAYS_INLINE void warp_pixel(int channels, const Plane *in, WarpSite site, uint8_t *restrict out)
{
    const int x = site.x;
    const int y = site.y;
    if (x >= 0 && x < in->shape.width - 1 && y >= 0 && y < in->shape.height - 1) {
        const uint8_t *upper = window_row(&in->rows, y) + pixel_offset(x, channels);
        const uint8_t *lower = window_row(&in->rows, y + 1) + pixel_offset(x, channels);
        const uint8_t *pixels[4] = {upper, upper + channels, lower, lower + channels};
        blend_corners(channels, &site, pixels, out);
    } else if (x < -1 || x >= in->shape.width || y < -1 || y >= in->shape.height) {
        bool shows = !has_alpha(channels) || in->fill[channels - 1] > 0;
        for (int c = 0; c < channels; c++)
            out[c] = shows ? in->fill[c] : 0;
    } else {
        const uint8_t *pixels[4];
        for (int k = 0; k < 4; k++)
            pixels[k] = pixel_or_fill(in, x + k % 2, y + k / 2);
        blend_corners(channels, &site, pixels, out);
    }
}

ALWAYS_INLINE void warp_pixels(int channels, const Pass *pass, const Band *band, Span columns,
                               Span rows)
{
    const WarpOp op = pass->op->warp;
    Plane in = {.rows = band->in, .shape = pass->in};
    memcpy(in.fill, op.fill, sizeof in.fill);
    for (int y = rows.first; y < rows.end; y++) {
        uint8_t *out = band_row(band, y);
        for (int x = columns.first; x < columns.end; x++)
            warp_pixel(channels, &in, warp_site(&op, x, y), out + pixel_offset(x, channels));
    }
}

void warp_block(const Pass *pass, const Band *band, Span columns, Span rows)
{
    WITH_CHANNELS(pass->in.channels, warp_pixels, pass, band, columns, rows);
}

static void run_warp(const Pass *pass, const Band *band)
{
    for (int left = 0; left < pass->out.width; left += WARP_BLOCK_SIDE)
        warp_block(pass, band, overlap(left, WARP_BLOCK_SIDE, pass->out.width), band->rows);
}

void describe_warp(Pass *pass)
{
    pass->run = run_warp;
    pass->needs_whole = true;
    pass->min_rows = WARP_BLOCK_SIDE;
    pass->cost = 1 + 4.0 / pass->out.channels;
}
