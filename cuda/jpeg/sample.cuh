/* Turns a tile's pixels into blocks of YCbCr samples, padded and subsampled as sampling.h says. */
#pragma once

#include "jpeg/encode_job.cuh"

/* An odd number of words puts each thread's block in another bank. */
union SharedBlock {
    uint32_t samples[BLOCK_SIZE / WORD_BYTES]; /* row by row */
    int16_t coefficients[BLOCK_SIZE + 2];      /* later, in zigzag order */
};

/* A tile has all its luma blocks first, and then Cb and Cr in turn. Chroma has far fewer values to
 * code, so it is best kept to warps of its own. */
struct TileOrder {
    int luma_shift; /* an MCU has 1 << luma_shift luma blocks */
    int first_chroma;
};

DEVICE TileOrder tile_order(Layout layout)
{
    if (layout == LAYOUT_420)
        return {2, TILE_BLOCKS / LAYOUT_420 * 4};
    return {0, layout == LAYOUT_444 ? TILE_BLOCKS / LAYOUT_444 : TILE_BLOCKS};
}

/* Eight pixels from (x, y) on, which is a block's column. The picture's last column repeats. */
template <int CHANNELS>
DEVICE void load_pixels(const Image &in, int x, int y, uint32_t *words)
{
    const uint8_t *row = image_row(&in, y);
    if (x + BLOCK_SIDE <= in.shape.width) {
#pragma unroll
        for (int i = 0; i < CHANNELS; i++) {
            uint2 loaded = __ldg(reinterpret_cast<const uint2 *>(row + x * CHANNELS) + i);
            words[2 * i] = loaded.x;
            words[2 * i + 1] = loaded.y;
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < BLOCK_SIDE * CHANNELS; i++) {
        uint32_t byte = row[min(x + i / CHANNELS, in.shape.width - 1) * CHANNELS + i % CHANNELS];
        words[i / 4] = (i % 4 ? words[i / 4] : 0) | byte << 8 * (i % 4);
    }
}

/* A byte for each of 8 pixels. */
struct YccRow {
    uint2 luma, cb, cr;
};

/* Bits 16 to 23 of each pixel's weighted sum. */
DEVICE uint2 weigh_pixels(const uint32_t *words, int red, int green, int blue, int bias)
{
    uint32_t sums[BLOCK_SIDE];
#pragma unroll
    for (int i = 0; i < BLOCK_SIDE; i += 2) {
        auto add_pair = [=](int pair, int first, int second, int sum) {
            int at = 3 * i + 2 * pair;
            return dot_pair(words[at / WORD_BYTES], at % WORD_BYTES, first, second, sum);
        };
        sums[i] = add_pair(1, blue, 0, add_pair(0, red, green, bias));
        sums[i + 1] = add_pair(2, green, blue, add_pair(1, 0, red, bias));
    }
    return {gather_bytes(sums[0], sums[1], sums[2], sums[3], 2),
            gather_bytes(sums[4], sums[5], sums[6], sums[7], 2)};
}

/* Chroma's weight of 32768 only fits 16 bits when negated, so this finds 255 less each sample. */
DEVICE uint2 weigh_chroma(const uint32_t *words, int red, int green, int blue)
{
    uint2 inverted = weigh_pixels(words, -red, -green, -blue, 0xffffff - CHROMA_BIAS);
    return {~inverted.x, ~inverted.y};
}

DEVICE YccRow convert_row(const Image &in, int x, int y)
{
    uint32_t words[6];
    load_pixels<3>(in, x, y, words);
    return {weigh_pixels(words, LUMA_RED, LUMA_GREEN, LUMA_BLUE, LUMA_BIAS),
            weigh_chroma(words, CB_RED, CB_GREEN, CB_BLUE),
            weigh_chroma(words, CR_RED, CR_GREEN, CR_BLUE)};
}

DEVICE void store_samples(SharedBlock &block, int row, uint2 samples)
{
    block.samples[2 * row] = samples.x;
    block.samples[2 * row + 1] = samples.y;
}

/* Weights of 64 leave each mean in its sum's second byte. */
DEVICE uint32_t average_squares(uint2 upper, uint2 lower)
{
    constexpr uint32_t LEFT = 0x4040, RIGHT = LEFT << 16;
    auto sum = [](uint32_t above, uint32_t below, uint32_t weights) {
        return dot_bytes(above, weights,
                         dot_bytes(below, weights, 64 * square_bias(weights == RIGHT)));
    };
    return gather_bytes(sum(upper.x, lower.x, LEFT), sum(upper.x, lower.x, RIGHT),
                        sum(upper.y, lower.y, LEFT), sum(upper.y, lower.y, RIGHT), 1);
}

struct McuBlocks {
    SharedBlock *luma, *chroma;
};

/* One chroma row of the left or right half of a 4:2:0 MCU at (x, y), and its two luma rows. Below
 * the picture, luma repeats the last row but chroma repeats the last subsampled row. */
DEVICE void sample_420(const Image &in, int x, int y, int half, int row, McuBlocks mcu)
{
    int last = in.shape.height - 1, wanted = y + 2 * row, upper_y = min(wanted, last & ~1);
    YccRow upper = convert_row(in, x + half * BLOCK_SIDE, upper_y);
    YccRow lower = convert_row(in, x + half * BLOCK_SIDE, min(upper_y + 1, last));
    SharedBlock &luma = mcu.luma[row / 4 * 2 + half];
    store_samples(luma, 2 * row % BLOCK_SIDE, wanted == upper_y ? upper.luma : lower.luma);
    store_samples(luma, 2 * row % BLOCK_SIDE + 1, lower.luma);
    mcu.chroma[0].samples[2 * row + half] = average_squares(upper.cb, lower.cb);
    mcu.chroma[1].samples[2 * row + half] = average_squares(upper.cr, lower.cr);
}

DEVICE void sample_444(const Image &in, int x, int y, int row, McuBlocks mcu)
{
    YccRow converted = convert_row(in, x, min(y + row, in.shape.height - 1));
    store_samples(*mcu.luma, row, converted.luma);
    store_samples(mcu.chroma[0], row, converted.cb);
    store_samples(mcu.chroma[1], row, converted.cr);
}

/* Fills the blocks of the MCUs from `first_mcu` on. Neighbouring threads read neighbouring columns
 * of 8 pixels, and share out the rows. It does not wait. */
DEVICE void sample_tile(const EncodeJob &job, int first_mcu, SharedBlock *blocks)
{
    const Image in = job.in;
    const Layout layout = job.layout;
    int threads_in_column = layout == LAYOUT_GRAY ? 1 : 3, halves = layout == LAYOUT_420 ? 2 : 1;
    int columns = TILE_BLOCKS / threads_in_column, column = static_cast<int>(threadIdx.x) % columns;
    int in_tile = column / halves, mcu = first_mcu + in_tile;
    if (mcu < 0 || mcu >= job.mcu_count)
        return;
    int x = mcu % job.mcus_across * BLOCK_SIDE * halves;
    int y = mcu / job.mcus_across * BLOCK_SIDE * halves;
    if (layout == LAYOUT_GRAY) {
#pragma unroll
        for (int row = 0; row < BLOCK_SIDE; row++)
            load_pixels<1>(in, x, min(y + row, in.shape.height - 1),
                           blocks[in_tile].samples + 2 * row);
        return;
    }
    TileOrder order = tile_order(layout);
    McuBlocks own = {blocks + (in_tile << order.luma_shift),
                     blocks + order.first_chroma + 2 * in_tile};
    for (int row = static_cast<int>(threadIdx.x) / columns; row < BLOCK_SIDE;
         row += threads_in_column) {
        if (layout == LAYOUT_420)
            sample_420(in, x, y, column % 2, row, own);
        else
            sample_444(in, x, y, row, own);
    }
}
