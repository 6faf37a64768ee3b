/* Small two-dimensional filters. */
#include <string.h>

#include "cpu/ops/averager.h"
#include "cpu/ops/tile.h"
#include "ops/filters.h"

static void filter_average(const Pass *pass, const Tile *tile, uint8_t *out)
{
    const StencilOp *op = &pass->op->stencil;
    uint32_t sums[TILE_SAMPLES];
    memset(sums, 0, (size_t)tile->count * sizeof *sums);
    for (int k = 0; k < op->width * op->height; k++)
        pass->averager->add(sums, tile_samples(tile, k % op->width, k / op->width), tile->count,
                            tile->channels, (uint32_t)op->weights[k]);
    pass->averager->store(sums, 1 << STENCIL_SHIFT, tile->count, tile->channels, out);
}

static void filter_linear(const StencilOp *op, const Tile *tile, uint8_t *restrict out)
{
    const int count = tile->count;
    int64_t sums[TILE_SAMPLES];
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int k = 0; k < op->width * op->height; k++) {
        const uint8_t *in = tile_samples(tile, k % op->width, k / op->width);
        const int32_t weight = op->weights[k];
        for (int i = 0; i < count; i++)
            sums[i] += (int64_t)weight * in[i];
    }
    for (int i = 0; i < count; i++)
        out[i] = stencil_sample(sums[i], op->offset);
}

ALWAYS_INLINE void filter_stand_in(int channels, const StencilOp *op, const Tile *tile,
                                   uint8_t *restrict out)
{
    const int colours = channels - 1;
    const int count = tile->count;
    const uint8_t *centre = tile_samples(tile, op->width / 2, op->height / 2);
    int64_t sums[TILE_SAMPLES] = {0};
    for (int k = 0; k < op->width * op->height; k++) {
        const uint8_t *in = tile_samples(tile, k % op->width, k / op->width);
        const int64_t weight = op->weights[k];
        for (int i = 0; i < count; i += channels)
            for (int c = i; c < i + colours; c++)
                sums[c] += weight *
                           stand_in_scaled(centre[c], centre[i + colours], in[c], in[i + colours]);
    }
    for (int i = 0; i < count; i += channels) {
        for (int c = i; c < i + colours; c++)
            out[c] = stencil_stand_in_sample(sums[c], op->offset, centre[i + colours]);
        out[i + colours] = centre[i + colours];
    }
}

ALWAYS_INLINE void filter_gradient(int channels, const Tile *restrict tile, uint8_t *restrict out)
{
    for (int i = 0; i < tile->count; i += channels) {
        const uint8_t *centre = &tile->rows[1][i + channels];
        int n[3][3];
        for (int k = 0; k < 9; k++) {
            const uint8_t *in = &tile->rows[k / 3][i + k % 3 * channels];
            n[k / 3][k % 3] =
                has_alpha(channels) ? stand_in_scaled(centre[0], centre[1], in[0], in[1]) : in[0];
        }
        int gx = n[0][2] - n[0][0] + 2 * (n[1][2] - n[1][0]) + n[2][2] - n[2][0];
        int gy = n[2][0] - n[0][0] + 2 * (n[2][1] - n[0][1]) + n[2][2] - n[0][2];
        if (has_alpha(channels)) {
            out[i] = gradient_stand_in_length(gx, gy, centre[1]);
            out[i + 1] = centre[1];
        } else {
            out[i] = gradient_length(gx, gy);
        }
    }
}

static void filter_stencil(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    const StencilOp *stencil = &pass->op->stencil;
    if (stencil->rule == STENCIL_AVERAGE)
        filter_average(pass, tile, out);
    else if (stencil->rule == STENCIL_GRADIENT && tile->channels == 1)
        filter_gradient(1, tile, out);
    else if (stencil->rule == STENCIL_GRADIENT)
        filter_gradient(2, tile, out);
    else if (tile->channels == 2)
        filter_stand_in(2, stencil, tile, out);
    else if (tile->channels == 4)
        filter_stand_in(4, stencil, tile, out);
    else
        filter_linear(stencil, tile, out);
}

RECOMPILED_FOR_AVX2 static void filter_stencil_avx2(const Pass *pass, const Tile *restrict tile,
                                                    uint8_t *restrict out)
{
    filter_stencil(pass, tile, out);
}

void filter_stencil_tile(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    (pass->isa == CPU_AVX2 ? filter_stencil_avx2 : filter_stencil)(pass, tile, out);
}

static void run_stencil(const Pass *pass, const Band *band)
{
    filter_tiles(pass, band, filter_stencil_tile, NULL);
}

void describe_stencil(Pass *pass)
{
    const StencilOp *op = &pass->op->stencil;
    pass->run = run_stencil;
    pass->halo = op->height / 2;
    pass->cost = 0.3 + 0.12 * op->width * op->height;
    pass->row_cost = 30 + 5 * op->width * op->height;
}
