/* libjpeg's accurate integer transforms. Each of its passes is an exact matrix product, rounded
 * once, so these matrices give its bytes. Entries that nearly agree differ on purpose. */
#pragma once

#include "ops/words.cuh"

constexpr int BLOCK_SIDE = 8, MID_GRAY = 128;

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

/* The first forward pass: one frequency of a row of 8 bytes. */
DEVICE int forward_row(const uint32_t *words, int frequency)
{
    constexpr int SHIFT = 11, LAST = BLOCK_SIDE - 1;
    auto weight = [=](int position) {
        int near = dct_weight<BLOCK_SIDE>(min(position, LAST - position), frequency);
        return position >= BLOCK_SIDE / 2 && frequency % 2 ? -near : near;
    };
    int sum = 1 << (SHIFT - 1);
#pragma unroll
    for (int at = 0; at < BLOCK_SIDE; at += 2)
        sum = dot_pair(words[at / WORD_BYTES], at % WORD_BYTES, weight(at), weight(at + 1), sum);
    return sum >> SHIFT;
}

/* Turns the first COUNT values into the sums of their mirrored pairs, and then the differences. */
template <int COUNT>
DEVICE void fold(int *values)
{
#pragma unroll
    for (int near = 0; near < COUNT / 2; near++) {
        int far = COUNT - 1 - near, sum = values[near] + values[far];
        values[far] = values[near] - values[far];
        values[near] = sum;
    }
}

/* The second forward pass: turns 8 values into 8 frequencies, and overwrites the values. */
DEVICE void forward_column(int *values, int *frequencies)
{
    constexpr int SHIFT = 15;
    fold<BLOCK_SIDE>(values);
    fold<BLOCK_SIDE / 2>(values);
#pragma unroll
    for (int frequency = 0; frequency < BLOCK_SIDE; frequency++) {
        int sum = 1 << (SHIFT - 1);
#pragma unroll
        for (int position = 0; position < (frequency % 2 ? 4 : 2); position++) {
            int at = frequency % 2 ? 7 - position : frequency % 4 ? 3 - position : position;
            sum += dct_weight<BLOCK_SIDE>(position, frequency) * values[at];
        }
        frequencies[frequency] = sum >> SHIFT;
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

/* The inverse: the zigzag index of the coefficient in this row and column. */
PORTABLE constexpr int zigzag_index(int row, int column)
{
    constexpr int LAST = BLOCK_SIDE - 1;
    /* The block's lower right half is its upper left one, backwards. */
    bool is_upper = row + column <= LAST;
    int y = is_upper ? row : LAST - row, x = is_upper ? column : LAST - column, diagonal = x + y;
    int index = diagonal * (diagonal + 1) / 2 + (diagonal % 2 ? y : x);
    return is_upper ? index : BLOCK_SIDE * BLOCK_SIDE - 1 - index;
}
