/* JPEG's blocks, and libjpeg's accurate integer transforms of them, for C and CUDA alike. Each pass
 * of a transform is an exact matrix product, rounded once, so these matrices give its bytes. */
#pragma once

#include "core/base.h"

/* CUDA calls some of these functions while it compiles. */
#ifdef __cplusplus
#define CONSTEXPR constexpr
#define CONSTANT_TABLE constexpr
#else
#define CONSTEXPR
#define CONSTANT_TABLE static const
#endif

enum { BLOCK_SIDE = 8, BLOCK_SIZE = 64, MID_GRAY = 128 };

/* libjpeg-turbo's builds only agree while no value overflows their 16-bit lanes: coefficients and
 * the first pass's results within +-16383, and samples within -512..511 of mid-gray. Photographs
 * stay inside; a picture with a block that does not is left to the library. */
enum { SAFE_BITS = 14, SAFE_SAMPLE_BITS = 10, SAFE_SAMPLE_RANGE = 512 };

/* The weight of a frequency at one of the first `size` / 2 positions, where a block gives 8, 4 or 2
 * samples a side. The other positions mirror them, with the odd frequencies negated. Entries that
 * nearly agree differ on purpose. */
PORTABLE CONSTEXPR int dct_weight(int size, int position, int frequency)
{
    CONSTANT_TABLE int EIGHT[4][BLOCK_SIDE] = {
        {8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
        {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
        {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
        {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
    };
    CONSTANT_TABLE int FOUR[2][BLOCK_SIDE] = {
        {16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
        {16384, 8697, -15137, -17799, 0, 11893, 6270, -1730},
    };
    CONSTANT_TABLE int TWO[BLOCK_SIDE] = {32768, 29692, 0, -10426, 0, 6967, 0, -5906};
    if (size == 2)
        return TWO[frequency];
    return size == 4 ? FOUR[position % 2][frequency] : EIGHT[position][frequency];
}

/* The bits that the inverse transform rounds away after its pass down the columns, and after that
 * along the rows. */
PORTABLE CONSTEXPR int idct_column_shift(int size)
{
    return 11 + BLOCK_SIDE / size / 2;
}

PORTABLE CONSTEXPR int idct_row_shift(int size)
{
    return 18 + BLOCK_SIDE / size / 2;
}

/* The one sample of a block at an eighth of its size, from its dequantised DC. */
PORTABLE int idct_mean(int dc)
{
    return ((dc + 4) >> 3) + MID_GRAY;
}

PORTABLE bool is_safe_sample(int sample)
{
    return (sample - MID_GRAY + SAFE_SAMPLE_RANGE) >> SAFE_SAMPLE_BITS == 0;
}

/* Where the coefficient with this zigzag index lies in its block, row by row. */
PORTABLE CONSTEXPR int natural_index(int zigzag)
{
    CONSTANT_TABLE uint8_t ORDER[BLOCK_SIZE] = {
        0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
        41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
        30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
    return ORDER[zigzag];
}

/* The inverse: the zigzag index of the coefficient in this row and column. */
PORTABLE CONSTEXPR int zigzag_index(int row, int column)
{
    enum { LAST = BLOCK_SIDE - 1 };
    /* The block's lower right half is its upper left one, backwards. */
    bool is_upper = row + column <= LAST;
    int y = is_upper ? row : LAST - row, x = is_upper ? column : LAST - column, diagonal = x + y;
    int index = diagonal * (diagonal + 1) / 2 + (diagonal % 2 ? y : x);
    return is_upper ? index : BLOCK_SIZE - 1 - index;
}
