/* The channel matrix. */
#include "cpu/ops/ops.h"
#include "ops/rounding.h"

ALWAYS_INLINE void mix_row(int out_channels, int in_channels, const MatrixOp *op,
                           const uint8_t *restrict in, uint8_t *restrict out, int width)
{
    const MatrixOp matrix = *op;
    for (int x = 0; x < width; x++, in += in_channels, out += out_channels) {
        for (int c = 0; c < out_channels; c++) {
            int32_t sum = matrix.offsets[c];
            for (int k = 0; k < in_channels; k++)
                sum += matrix.weights[c][k] * in[k];
            out[c] = clamp_byte(round_shift(sum, MATRIX_SHIFT));
        }
    }
}

ALWAYS_INLINE void mix_band(int in_channels, const Pass *pass, const Band *band)
{
    for (int y = band->rows.first; y < band->rows.end; y++)
        WITH_CHANNELS(pass->out.channels, mix_row, in_channels, &pass->op->matrix,
                      window_row(&band->in, y), band_row(band, y), pass->in.width);
}

static void run_matrix(const Pass *pass, const Band *band)
{
    WITH_CHANNELS(pass->in.channels, mix_band, pass, band);
}

void describe_matrix(Pass *pass)
{
    pass->run = run_matrix;
    pass->cost = 0.3 * pass->in.channels;
}
