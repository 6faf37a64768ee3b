/* How libjpeg-turbo turns pixels into the samples and blocks that it codes, for C and CUDA alike.
 *
 * To the right of the picture, its last column repeats. Below it, each component's last row of
 * samples repeats, and an odd last row of pixels is averaged with itself. */
#pragma once

#include "codec/jpeg/dct.h"

/* Each sample is a weighted sum of red, green and blue, plus a bias, in units of 2^-TO_YCC_SHIFT.
 */
/* clang-format off */
enum {
    TO_YCC_SHIFT = 16,
    LUMA_RED =  19595, LUMA_GREEN =  38470, LUMA_BLUE =  7471,
    CB_RED   = -11059, CB_GREEN   = -21709, CB_BLUE   = 32768,
    CR_RED   =  32768, CR_GREEN   = -27439, CR_BLUE   = -5329,
    LUMA_BIAS = 32768,
    CHROMA_BIAS = (MID_GRAY << TO_YCC_SHIFT) + 32767,
};
/* clang-format on */

/* What is added to the sum of a square of four samples before it is divided, so that the means
 * round down and up in turn. */
PORTABLE CONSTEXPR int square_bias(int column)
{
    return 1 + column % 2;
}

/* A luma block of a 4:2:0 MCU may lie wholly outside the picture. It then has no AC coefficients,
 * and the DC of the block before it. `place` counts the MCU's luma blocks. */
PORTABLE bool is_dummy_block(int mcu_x, int mcu_y, int place, int width, int height)
{
    return (mcu_x * 2 + place % 2) * BLOCK_SIDE >= width ||
           (mcu_y * 2 + place / 2) * BLOCK_SIDE >= height;
}

/* The bits that the forward transform rounds away after its pass along the rows, and after that
 * down the columns. Its results are FDCT_GAIN times JPEG's coefficients. */
enum { FDCT_ROW_SHIFT = 11, FDCT_COLUMN_SHIFT = 15, FDCT_GAIN = 8 };

/* The forward transform's weight, at any of the 8 positions. */
PORTABLE CONSTEXPR int fdct_weight(int position, int frequency)
{
    if (position < BLOCK_SIDE / 2)
        return dct_weight(BLOCK_SIDE, position, frequency);
    int mirrored = dct_weight(BLOCK_SIDE, BLOCK_SIDE - 1 - position, frequency);
    return frequency % 2 ? -mirrored : mirrored;
}
