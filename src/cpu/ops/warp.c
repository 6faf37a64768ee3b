/* Affine warps. */
#include "ops/warp.h"

#include "cpu/ops/ops.h"

/* Blocks of this side keep the input that they cut across in cache, at any angle. */
enum { BLOCK_SIDE = 32 };

ALWAYS_INLINE void warp_pixel(int channels, const WarpOp *op, const Window *in, Shape shape,
                              WarpSite site, uint8_t *out)
{
    uint8_t corners[4][4];
    for (int k = 0; k < 4; k++) {
        int x = site.x + k % 2;
        int y = site.y + k / 2;
        bool inside = x >= 0 && x < shape.width && y >= 0 && y < shape.height;
        const uint8_t *pixel = inside ? window_row(in, y) + pixel_offset(x, channels) : op->fill;
        for (int c = 0; c < channels; c++)
            corners[k][c] = pixel[c];
    }
    warp_blend(&site, (const uint8_t *)corners, channels, out);
}

ALWAYS_INLINE void warp_band(int channels, const Pass *pass, Band band)
{
    const WarpOp op = pass->op->warp;
    const Shape shape = pass->in;
    for (int left = 0; left < pass->out.width; left += BLOCK_SIDE) {
        int right = min_int(left + BLOCK_SIDE, pass->out.width);
        for (int y = band.rows.first; y < band.rows.end; y++)
            for (int x = left; x < right; x++)
                warp_pixel(channels, &op, &band.in, shape, warp_site(&op, x, y),
                           band_row(&band, y) + pixel_offset(x, channels));
    }
}

static void run_warp(const Pass *pass, const Band *band)
{
    WITH_CHANNELS(pass->in.channels, warp_band, pass, *band);
}

void describe_warp(Pass *pass)
{
    pass->run = run_warp;
    pass->needs_whole = true;
    pass->min_rows = BLOCK_SIDE;
    pass->cost = 1 + 4.0 / pass->out.channels;
}
