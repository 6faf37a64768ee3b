/* libjpeg's accurate integer transforms. Each of its passes is an exact matrix product, rounded
 * once, so these matrices give its bytes. Entries that nearly agree differ on purpose. */
#pragma once

#include "device.cuh"

constexpr int BLOCK_SIDE = 8;

/* The weight of a frequency at one of the first SIZE / 2 positions. The other positions mirror
 * them, with the odd frequencies negated. */
template <int SIZE>
DEVICE constexpr int dct_weight(int position, int frequency)
{
    constexpr int EIGHT[4][BLOCK_SIDE] = {
        {8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
        {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
        {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
        {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
    };
    constexpr int FOUR[2][BLOCK_SIDE] = {
        {16384, 20995, 15137, 7373, 0, -4926, -6270, -4176},
        {16384, 8697, -15137, -17799, 0, 11893, 6270, -1730},
    };
    constexpr int TWO[BLOCK_SIDE] = {32768, 29692, 0, -10426, 0, 6967, 0, -5906};
    if (SIZE == 2)
        return TWO[frequency];
    return SIZE == 4 ? FOUR[position % 2][frequency] : EIGHT[position][frequency];
}

/* The part of the sample at `position` that every STEP-th frequency from FIRST on gives. */
template <int SIZE, int STRIDE, int FIRST, int STEP>
DEVICE int weigh_frequencies(const int *values, int position, int sum)
{
#pragma unroll
    for (int frequency = FIRST; frequency < BLOCK_SIDE; frequency += STEP)
        sum += dct_weight<SIZE>(position, frequency) * values[frequency * STRIDE];
    return sum;
}

/* Turns 8 frequencies, STRIDE apart, into SIZE samples plus `level`, in place. */
template <int SIZE, int STRIDE, int SHIFT>
DEVICE void inverse_pass(int *values, int level)
{
    int samples[SIZE];
#pragma unroll
    for (int position = 0; position < SIZE / 2; position++) {
        /* The even frequencies mirror again within each half, so pairs of positions share sums. */
        int twin = min(position, SIZE / 2 - 1 - position);
        int same = weigh_frequencies<SIZE, STRIDE, 0, 4>(values, twin,
                                                         (level << SHIFT) + (1 << (SHIFT - 1)));
        int mirrored = weigh_frequencies<SIZE, STRIDE, 2, 4>(values, twin, 0);
        int even = twin == position ? same + mirrored : same - mirrored;
        int odd = weigh_frequencies<SIZE, STRIDE, 1, 2>(values, position, 0);
        samples[position] = (even + odd) >> SHIFT;
        samples[SIZE - 1 - position] = (even - odd) >> SHIFT;
    }
#pragma unroll
    for (int position = 0; position < SIZE; position++)
        values[position * STRIDE] = samples[position];
}

/* Turns 8 samples, STRIDE apart, into 8 frequencies, in place. */
template <int STRIDE, int SHIFT>
DEVICE void forward_pass(int *values)
{
    int folded[2][BLOCK_SIDE / 2];
#pragma unroll
    for (int position = 0; position < BLOCK_SIDE / 2; position++) {
        int near = values[position * STRIDE], far = values[(BLOCK_SIDE - 1 - position) * STRIDE];
        folded[0][position] = near + far;
        folded[1][position] = near - far;
    }
#pragma unroll
    for (int frequency = 0; frequency < BLOCK_SIDE; frequency++) {
        int sum = 1 << (SHIFT - 1);
#pragma unroll
        for (int position = 0; position < BLOCK_SIDE / 2; position++)
            sum += dct_weight<BLOCK_SIDE>(position, frequency) * folded[frequency % 2][position];
        values[frequency * STRIDE] = sum >> SHIFT;
    }
}

/* Where the coefficient with this zigzag index lies in its block, row by row. */
PORTABLE constexpr int natural_index(int zigzag)
{
    constexpr uint8_t ORDER[BLOCK_SIDE * BLOCK_SIDE] = {
        0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
        41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
        30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
    return ORDER[zigzag];
}
