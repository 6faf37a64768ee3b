/* The passes of the transforms, with the weights of codec/jpeg/dct.h and sampling.h. */
#pragma once

#include "codec/jpeg/sampling.h"
#include "ops/words.cuh"

/* The part of the sample at `position` that every STEP-th frequency from FIRST on gives. */
template <int SIZE, int STRIDE, int FIRST, int STEP>
DEVICE int weigh_frequencies(const int *values, int position, int sum)
{
#pragma unroll
    for (int frequency = FIRST; frequency < BLOCK_SIDE; frequency += STEP)
        sum += dct_weight(SIZE, position, frequency) * values[frequency * STRIDE];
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
    constexpr int SHIFT = FDCT_ROW_SHIFT;
    int sum = 1 << (SHIFT - 1);
#pragma unroll
    for (int at = 0; at < BLOCK_SIDE; at += 2)
        sum = dot_pair(words[at / WORD_BYTES], at % WORD_BYTES, fdct_weight(at, frequency),
                       fdct_weight(at + 1, frequency), sum);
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
    constexpr int SHIFT = FDCT_COLUMN_SHIFT;
    fold<BLOCK_SIDE>(values);
    fold<BLOCK_SIDE / 2>(values);
#pragma unroll
    for (int frequency = 0; frequency < BLOCK_SIDE; frequency++) {
        int sum = 1 << (SHIFT - 1);
#pragma unroll
        for (int position = 0; position < (frequency % 2 ? 4 : 2); position++) {
            int at = frequency % 2 ? 7 - position : frequency % 4 ? 3 - position : position;
            sum += dct_weight(BLOCK_SIDE, position, frequency) * values[at];
        }
        frequencies[frequency] = sum >> SHIFT;
    }
}
