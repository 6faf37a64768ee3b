#include "codec/jpeg/encoder/kernels.h"

#include <stdlib.h>

typedef struct {
    uint8_t luma, cb, cr;
} Ycc;

static uint8_t weigh(const uint8_t *pixel, int red, int green, int blue, int bias)
{
    return (uint8_t)((pixel[0] * red + pixel[1] * green + pixel[2] * blue + bias) >> TO_YCC_SHIFT);
}

static Ycc convert_pixel(const uint8_t *rgb, int x)
{
    const uint8_t *pixel = rgb + (size_t)x * 3;
    return (Ycc){weigh(pixel, LUMA_RED, LUMA_GREEN, LUMA_BLUE, LUMA_BIAS),
                 weigh(pixel, CB_RED, CB_GREEN, CB_BLUE, CHROMA_BIAS),
                 weigh(pixel, CR_RED, CR_GREEN, CR_BLUE, CHROMA_BIAS)};
}

static void convert(const uint8_t *rgb, int width, YccRows out)
{
    for (int x = 0; x < width; x++) {
        Ycc pixel = convert_pixel(rgb, x);
        out.luma[x] = pixel.luma;
        out.cb[x] = pixel.cb;
        out.cr[x] = pixel.cr;
    }
}

static void convert_420(const uint8_t *upper, const uint8_t *lower, int width, YccRows out,
                        size_t stride)
{
    for (int column = 0; column < width / 2; column++) {
        int cb = square_bias(column), cr = cb;
        for (int x = 2 * column; x < 2 * column + 2; x++) {
            Ycc above = convert_pixel(upper, x), below = convert_pixel(lower, x);
            out.luma[x] = above.luma;
            out.luma[stride + (size_t)x] = below.luma;
            cb += above.cb + below.cb;
            cr += above.cr + below.cr;
        }
        out.cb[column] = (uint8_t)(cb / 4);
        out.cr[column] = (uint8_t)(cr / 4);
    }
}

/* Transforms each row of `in` into a column of `out`. */
static void forward_pass(const int *in, int *out, int shift)
{
    for (int row = 0; row < BLOCK_SIDE; row++) {
        for (int frequency = 0; frequency < BLOCK_SIDE; frequency++) {
            int sum = 1 << (shift - 1);
            for (int at = 0; at < BLOCK_SIDE; at++)
                sum += in[row * BLOCK_SIDE + at] * fdct_weight(at, frequency);
            out[frequency * BLOCK_SIDE + row] = sum >> shift;
        }
    }
}

static void transform_block(const uint8_t *samples, size_t stride, const Divisors *divisors,
                            QuantisedBlock *block)
{
    int values[BLOCK_SIZE], across[BLOCK_SIZE];
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        values[i] = samples[i / BLOCK_SIDE * stride + i % BLOCK_SIDE] - MID_GRAY;
    forward_pass(values, across, FDCT_ROW_SHIFT);
    forward_pass(across, values, FDCT_COLUMN_SHIFT);

    block->nonzero = 0;
    for (int k = 0; k < BLOCK_SIZE; k++) {
        int at = natural_index(k);
        int magnitude = (abs(values[at]) + divisors->halves[at]) / divisors->divisors[at];
        block->values[k] = (int16_t)(values[at] < 0 ? -magnitude : magnitude);
        block->nonzero |= (uint64_t)(magnitude != 0) << k;
    }
}

static void transform(const uint8_t *samples, size_t stride, const Divisors *divisors,
                      const BlockRow *row)
{
    for (int i = 0; i < row->count; i++)
        transform_block(samples + (size_t)i * BLOCK_SIDE, stride, divisors, block_in_row(row, i));
}

static void add_symbol(SymbolList *list, const QuantisedBlock *block, int index, int value)
{
    list->indexes[list->count] = (uint16_t)(index | (block->is_chroma ? INDEX_CHROMA : 0));
    list->extras[list->count++] =
        (uint16_t)value_bits((unsigned)abs(value), index_extra_length(index), value < 0);
}

static void list_block(const QuantisedBlock *block, SymbolList *list)
{
    int step = block->dc_step, zeros = 0;
    add_symbol(list, block, symbol_index(magnitude_size((unsigned)abs(step)), INDEX_DC), step);
    for (int k = 1; k < BLOCK_SIZE; k++) {
        int value = block->values[k];
        if (value == 0) {
            zeros++;
            continue;
        }
        for (; zeros > LONGEST_ZERO_RUN; zeros -= LONGEST_ZERO_RUN + 1)
            add_symbol(list, block, INDEX_ZRL, 0);
        add_symbol(list, block, symbol_index(zeros, magnitude_size((unsigned)abs(value))), value);
        zeros = 0;
    }
    if (zeros)
        add_symbol(list, block, INDEX_EOB, 0);
}

static void list_symbols(const QuantisedBlock *blocks, int count, SymbolList *list)
{
    list->count = 0;
    for (int i = 0; i < count; i++)
        list_block(&blocks[i], list);
}

static BlockMasks masks_of_block(const QuantisedBlock *block)
{
    BlockMasks masks = {0};
    for (int k = BLOCK_SIZE - 1; k > 0; k--) {
        uint64_t magnitude = (uint64_t)abs(block->values[k]), place = 1ULL << (BLOCK_SIZE - k);
        masks.negative |= block->values[k] < 0 ? place : 0;
        for (int bit = 0; bit <= MAX_REFINEMENTS; bit++)
            masks.reaches[bit] |= magnitude >> bit ? place : 0;
        for (int bit = 0; bit < MAX_REFINEMENTS; bit++)
            if (magnitude >> (bit + 1))
                masks.corrections[bit] = masks.corrections[bit] >> 1 | magnitude >> bit << 63;
    }
    return masks;
}

static void find_masks(const BlockRow *row, BlockMasks *masks)
{
    for (int i = 0; i < row->count; i++)
        masks[i] = masks_of_block(block_in_row(row, i));
}

const EncoderKernels jpeg_plain_encoder_kernels = {convert, convert_420, transform, list_symbols,
                                                   find_masks};

#ifndef __x86_64__
const EncoderKernels *jpeg_avx2_encoder_kernels(void)
{
    return NULL;
}
#endif
