#include "codec/tiff/inflate.h"

#include "core/byte_order.h"

static void add_up_bytes(uint8_t *row, size_t count, size_t step)
{
    for (size_t i = step; i < count; i++)
        row[i] += row[i - step];
}

/* The same for a constant step of up to 4, with the sums in registers. */
ALWAYS_INLINE void add_up_pixels(uint8_t *row, size_t count, size_t step)
{
    uint8_t sums[4] = {0};
    for (uint8_t *pixel = row; pixel < row + count; pixel += step)
#pragma GCC unroll 4
        for (size_t i = 0; i < step; i++)
            pixel[i] = sums[i] += pixel[i];
}

static void add_up_words(uint16_t *row, size_t count, size_t step)
{
    for (size_t i = step; i < count; i++)
        row[i] += row[i - step];
}

/* With the predictor, each sample is stored less the one a pixel to its left. */
static void undo_predictor(const TiffLayout *layout, uint8_t *row)
{
    size_t step = layout->has_planes ? 1 : (size_t)layout->samples;
    size_t count = (size_t)layout->block_width * step;
    if (layout->depth == 16)
        add_up_words((uint16_t *)row, count, step);
    else if (step == 1)
        add_up_pixels(row, count, 1);
    else if (step == 3)
        add_up_pixels(row, count, 3);
    else if (step == 4)
        add_up_pixels(row, count, 4);
    else
        add_up_bytes(row, count, step);
}

static void order_words(uint16_t *words, size_t count, bool big_endian)
{
    for (size_t i = 0; i < count; i++)
        words[i] = big_endian ? be16toh(words[i]) : le16toh(words[i]);
}

bool inflate_block(struct libdeflate_decompressor *inflater, const TiffFile *file,
                   const TiffLayout *layout, uint32_t block, int rows, uint8_t *to)
{
    Bytes stream = bytes_after(file->bytes, libtiff.TIFFGetStrileOffset(file->tiff, block));
    stream.size = min_size(stream.size, libtiff.TIFFGetStrileByteCount(file->tiff, block));
    size_t wanted = (size_t)rows * layout->block_stride, size = 0;
    if (libdeflate_zlib_decompress(inflater, stream.data, stream.size, to, layout->block_size,
                                   &size) != LIBDEFLATE_SUCCESS ||
        size < wanted)
        return false;

    int predictor = tiff_short_field(file, TIFFTAG_PREDICTOR), depth = layout->depth;
    bool has_differences = predictor == PREDICTOR_HORIZONTAL && (depth == 8 || depth == 16);
    if (depth > 16 || (predictor != PREDICTOR_NONE && !has_differences))
        return tiff_read_block(file, block, to, layout->block_size); /* rare, and now checked */
    if (depth == 16)
        order_words((uint16_t *)to, wanted / 2, file->tags.big_endian);
    for (int y = 0; has_differences && y < rows; y++)
        undo_predictor(layout, to + (size_t)y * layout->block_stride);
    return true;
}
