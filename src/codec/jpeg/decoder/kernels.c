#include "codec/jpeg/decoder/kernels.h"

#include <stdlib.h>

static int inverse_pass(int size, const int frequencies[BLOCK_SIDE], int position, int shift)
{
    int mirrored = size - 1 - position, sum = 1 << (shift - 1);
    for (int f = 0; f < BLOCK_SIDE; f++) {
        int weight = dct_weight(size, min_int(position, mirrored), f);
        sum += (position > mirrored && f % 2 ? -weight : weight) * frequencies[f];
    }
    return sum >> shift;
}

static bool is_safe(int value)
{
    return abs(value) >> SAFE_BITS == 0;
}

static bool transform_block(int size, const Block *block, const Quantiser *quantiser, uint8_t *to,
                            size_t stride)
{
    int rows[BLOCK_SIDE][BLOCK_SIDE];
    for (int column = 0; column < BLOCK_SIDE; column++) {
        int frequencies[BLOCK_SIDE];
        for (int row = 0; row < BLOCK_SIDE; row++) {
            int place = block_place(row, column);
            frequencies[row] = block->at[place] * quantiser->steps.at[place];
            if (!is_safe(frequencies[row]))
                return false;
        }
        for (int y = 0; y < size; y++) {
            rows[y][column] = inverse_pass(size, frequencies, y, idct_column_shift(size));
            if (!is_safe(rows[y][column]))
                return false;
        }
    }
    for (int y = 0; y < size; y++, to += stride) {
        for (int x = 0; x < size; x++) {
            int sample = inverse_pass(size, rows[y], x, idct_row_shift(size)) + MID_GRAY;
            if (!is_safe_sample(sample))
                return false;
            to[x] = clamp_byte(sample);
        }
    }
    return true;
}

static bool transform(int size, BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    for (int i = 0; i < blocks.count; i++, to.first += to.step, blocks.first += blocks.step)
        if (!transform_block(size, blocks.first, quantiser, to.first, to.stride))
            return false;
    return true;
}

static bool transform_to_8(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    return transform(8, blocks, quantiser, to);
}

static bool transform_to_4(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    return transform(4, blocks, quantiser, to);
}

static bool transform_to_2(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    return transform(2, blocks, quantiser, to);
}

bool jpeg_transform_to_1(BlockRow blocks, const Quantiser *quantiser, SampleRow to)
{
    bool is_sound = true;
    for (int i = 0; i < blocks.count; i++, to.first += to.step, blocks.first += blocks.step) {
        int sample = idct_mean(blocks.first->at[0] * quantiser->steps.at[0]);
        is_sound &= is_safe_sample(sample);
        *to.first = clamp_byte(sample);
    }
    return is_sound;
}

static void correct(BlockRow blocks, const CoefficientSet *sets, int bit)
{
    for (int i = 0; i < blocks.count; i++, sets += blocks.step, blocks.first += blocks.step) {
        for (int zigzag = 0; zigzag < BLOCK_SIZE; zigzag++) {
            int16_t *value = &blocks.first->at[block_place_of_zigzag(zigzag)];
            if (*sets >> coefficient_bit(zigzag) & 1)
                *value = (int16_t)(*value + (*value < 0 ? -(1 << bit) : 1 << bit));
        }
    }
}

static void upsample(const uint8_t *near, const uint8_t *far, int count, Upsampling upsampling,
                     uint8_t *to)
{
    for (int x = 0; x < 2 * count; x++) {
        int nearer = x / 2, other = x % 2 ? nearer + 1 : nearer - 1;
        int sum = 3 * (3 * near[nearer] + far[nearer]) + 3 * near[other] + far[other];
        to[x] = (uint8_t)((sum + upsampling_bias(upsampling, x % 2)) >> 4);
    }
}

static void to_rgb(const uint8_t *luma, const uint8_t *cb, const uint8_t *cr, int count,
                   uint8_t *rgb)
{
    for (int x = 0; x < count; x++, rgb += 3) {
        int base = (luma[x] << YCC_SHIFT) + (1 << (YCC_SHIFT - 1));
        int blue = cb[x] - MID_GRAY, red = cr[x] - MID_GRAY;
        rgb[0] = clamp_byte((base + RED_BY_CR * red) >> YCC_SHIFT);
        rgb[1] = clamp_byte((base + GREEN_BY_CB * blue + GREEN_BY_CR * red) >> YCC_SHIFT);
        rgb[2] = clamp_byte((base + BLUE_BY_CB * blue) >> YCC_SHIFT);
    }
}

const JpegKernels jpeg_plain_kernels = {
    .transforms = {[1] = jpeg_transform_to_1,
                   [2] = transform_to_2,
                   [4] = transform_to_4,
                   [8] = transform_to_8},
    .correct = correct,
    .upsample = upsample,
    .to_rgb = to_rgb,
};
