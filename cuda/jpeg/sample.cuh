/* Turns a tile's pixels into blocks of YCbCr samples, padded and subsampled as libjpeg does it. */
#pragma once

#include "jpeg/dct.cuh"
#include "jpeg/encode_job.cuh"

/* A block's 64 samples as bytes, and later its coefficients. An odd number of words puts each
 * thread's block in another bank. */
struct SharedBlock {
    uint32_t words[BLOCK_SIZE / 2 + 1];
};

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

struct YccRow {
    uint32_t luma[BLOCK_SIDE], cb[BLOCK_SIDE], cr[BLOCK_SIDE];
};

DEVICE YccRow convert_row(const Image &in, int x, int y)
{
    constexpr uint32_t CHROMA_BIAS = (128 << 16) + 32767;
    uint32_t words[6];
    load_pixels<3>(in, x, y, words);
    YccRow row;
#pragma unroll
    for (int i = 0; i < BLOCK_SIDE; i++) {
        uint32_t red = byte_of(words[3 * i / 4], 3 * i % 4);
        uint32_t green = byte_of(words[(3 * i + 1) / 4], (3 * i + 1) % 4);
        uint32_t blue = byte_of(words[(3 * i + 2) / 4], (3 * i + 2) % 4);
        row.luma[i] = (19595 * red + 38470 * green + 7471 * blue + 32768) >> 16;
        row.cb[i] = (CHROMA_BIAS - 11059 * red - 21709 * green + 32768 * blue) >> 16;
        row.cr[i] = (CHROMA_BIAS + 32768 * red - 27439 * green - 5329 * blue) >> 16;
    }
    return row;
}

DEVICE void store_samples(SharedBlock &block, int row, const uint32_t *samples)
{
    block.words[2 * row] = pack_bytes(samples[0], samples[1], samples[2], samples[3]);
    block.words[2 * row + 1] = pack_bytes(samples[4], samples[5], samples[6], samples[7]);
}

DEVICE uint32_t average_squares(const uint32_t *upper, const uint32_t *lower)
{
    uint32_t means[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        means[i] =
            (upper[2 * i] + upper[2 * i + 1] + lower[2 * i] + lower[2 * i + 1] + 1 + i % 2) / 4;
    return pack_bytes(means[0], means[1], means[2], means[3]);
}

/* One chroma row of the left or right half of a 4:2:0 MCU at (x, y), and its two luma rows. Below
 * the picture, luma repeats the last row but chroma repeats the last subsampled row. */
DEVICE void sample_420(const Image &in, int x, int y, int half, int row, SharedBlock *mcu)
{
    int last = in.shape.height - 1, wanted = y + 2 * row, upper_y = min(wanted, last & ~1);
    YccRow upper = convert_row(in, x + half * BLOCK_SIDE, upper_y);
    YccRow lower = convert_row(in, x + half * BLOCK_SIDE, min(upper_y + 1, last));
    SharedBlock &luma = mcu[row / 4 * 2 + half];
    if (wanted == upper_y)
        store_samples(luma, 2 * row % BLOCK_SIDE, upper.luma);
    else
        store_samples(luma, 2 * row % BLOCK_SIDE, lower.luma);
    store_samples(luma, 2 * row % BLOCK_SIDE + 1, lower.luma);
    mcu[4].words[2 * row + half] = average_squares(upper.cb, lower.cb);
    mcu[5].words[2 * row + half] = average_squares(upper.cr, lower.cr);
}

DEVICE void sample_444(const Image &in, int x, int y, int row, SharedBlock *mcu)
{
    YccRow converted = convert_row(in, x, min(y + row, in.shape.height - 1));
    store_samples(mcu[0], row, converted.luma);
    store_samples(mcu[1], row, converted.cb);
    store_samples(mcu[2], row, converted.cr);
}

/* Fills the blocks of the MCUs from `first_mcu` on. Neighbouring threads read neighbouring columns
 * of 8 pixels, and share out the rows. It does not wait. */
DEVICE void sample_tile(const EncodeJob &job, int first_mcu, SharedBlock *blocks)
{
    const Image in = job.in;
    const Layout layout = job.layout;
    int threads_in_column = layout == LAYOUT_GRAY ? 1 : 3, halves = layout == LAYOUT_420 ? 2 : 1;
    int columns = TILE_BLOCKS / threads_in_column, column = static_cast<int>(threadIdx.x) % columns;
    int mcu = first_mcu + column / halves;
    if (mcu < 0 || mcu >= job.mcu_count)
        return;
    int x = mcu % job.mcus_across * BLOCK_SIDE * halves;
    int y = mcu / job.mcus_across * BLOCK_SIDE * halves;
    SharedBlock *own = blocks + column / halves * layout;
    for (int row = static_cast<int>(threadIdx.x) / columns; row < BLOCK_SIDE;
         row += threads_in_column) {
        if (layout == LAYOUT_420)
            sample_420(in, x, y, column % 2, row, own);
        else if (layout == LAYOUT_444)
            sample_444(in, x, y, row, own);
        else
            load_pixels<1>(in, x, min(y + row, in.shape.height - 1), own->words + 2 * row);
    }
}
