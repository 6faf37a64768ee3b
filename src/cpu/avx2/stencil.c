/* Stencils on opaque tiles, if their sums fit int32, as nearly all do. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include <stdlib.h>

#include "cpu/avx2/wide_sums.h"
#include "cpu/ops/tile.h"

enum { MAX_PAIRS = (MAX_STENCIL_SIZE * MAX_STENCIL_SIZE + 1) / 2 };

AVX2 void filter_stencil(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    const StencilOp *stencil = &pass->op->stencil;
    const uint8_t *samples[2 * MAX_PAIRS];
    int32_t weights[2 * MAX_PAIRS];
    int count = 0;
    for (int row = 0; row < stencil->height; row++) {
        for (int column = 0; column < stencil->width; column++) {
            samples[count] = tile_samples(tile, column, row);
            weights[count] = stencil->weights[row * stencil->width + column];
            count += weights[count] != 0;
        }
    }
    samples[count] = tile->rows[0]; /* pairs with the last tap of an odd count */
    weights[count] = 0;

    WeightPair pairs[MAX_PAIRS];
    for (int k = 0; k < count; k += 2)
        pairs[k / 2] = weight_pair(weights[k], weights[k + 1]);
    for (int i = 0; i < tile->count; i += VECTOR_BYTES)
        store_vector(out + i, weigh_rows(samples, i, pairs, ceil_div(count, 2), stencil->offset,
                                         STENCIL_SHIFT));
}

static void run_stencil(const Pass *pass, const Band *band)
{
    filter_tiles(pass, band, filter_stencil_tile, filter_stencil);
}

static bool sums_fit(const StencilOp *op)
{
    int64_t magnitude = llabs(op->offset) / 255;
    for (int k = 0; k < op->width * op->height; k++)
        magnitude += llabs(op->weights[k]);
    return magnitude <= MAX_PAIR_MAGNITUDE;
}

void substitute_stencil(Pass *pass)
{
    const StencilOp *op = &pass->op->stencil;
    if (op->rule == STENCIL_GRADIENT || !sums_fit(op))
        return;
    pass->run = run_stencil;
    if (!has_alpha(pass->in.channels))
        pass->cost /= 5;
}

#endif
