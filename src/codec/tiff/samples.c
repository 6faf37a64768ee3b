#include "codec/tiff/samples.h"

#include <math.h>
#include <string.h>

#include "core/byte_order.h"

/* Uncommon kinds go this many pixels at a time through 16 bits, each sample in a row of its own. */
enum { STRETCH = 256, FULL = UINT16_MAX };

typedef uint16_t WideSamples[MAX_USED_SAMPLES][STRETCH];

/* Of less than 16 bits. It may read two bytes too far, which a Buffer allows. */
static unsigned packed_sample(const uint8_t *data, size_t index, int depth)
{
    size_t bit = index * (size_t)depth;
    const uint8_t *at = data + bit / 8;
    unsigned window = (unsigned)at[0] << 16 | (unsigned)at[1] << 8 | at[2];
    return window >> (24 - depth - (int)(bit % 8)) & ((1U << depth) - 1);
}

/* libtiff has put whole bytes in this machine's order. */
ALWAYS_INLINE uint16_t wide_sample(const uint8_t *data, size_t index, int depth, bool is_float)
{
    union {
        uint16_t half;
        uint32_t whole;
        float real;
    } sample;
    if (depth != 8 && depth != 16 && depth != 32) {
        unsigned largest = (1U << depth) - 1;
        return (uint16_t)((packed_sample(data, index, depth) * FULL + largest / 2) / largest);
    }
    if (depth == 8)
        return (uint16_t)(data[index] * (FULL / 255));
    memcpy(&sample, data + index * (size_t)depth / 8, (size_t)depth / 8);
    if (is_float)
        return (uint16_t)lrintf(fminf(fmaxf(sample.real, 0), 1) * FULL);
    return depth == 16 ? sample.half : (uint16_t)(sample.whole >> 16);
}

ALWAYS_INLINE void widen(const StoredRow *row, int first, int count, int depth, WideSamples wide)
{
    const TiffLayout *layout = row->layout;
    size_t step = layout->has_planes ? 1 : (size_t)layout->samples;
    for (int i = 0; i < layout->used_count; i++) {
        const uint8_t *data = row->data + (layout->has_planes ? (size_t)i * layout->block_size : 0);
        size_t index = (size_t)first * step + (layout->has_planes ? 0 : (size_t)layout->used[i]);
        for (int x = 0; x < count; x++, index += step)
            wide[i][x] = wide_sample(data, index, depth, depth == 32 && layout->is_float);
    }
}

static void unpremultiply(WideSamples wide, int colours, int count)
{
    for (int x = 0; x < count; x++) {
        uint32_t alpha = wide[colours][x];
        for (int i = 0; alpha != FULL && i < colours; i++)
            wide[i][x] =
                alpha ? (uint16_t)min_size(((uint32_t)wide[i][x] * FULL + alpha / 2) / alpha, FULL)
                      : 0;
    }
}

/* Rounds to 8 bits, into every `step`th byte. */
static void narrow(const uint16_t *wide, int count, bool inverts, uint8_t *out, size_t step)
{
    const unsigned ratio = FULL / 255, flip = inverts ? 255 : 0;
    for (int x = 0; x < count; x++, out += step)
        *out = (uint8_t)((wide[x] + ratio / 2) / ratio ^ flip);
}

static void convert_inks(const StoredRow *row, WideSamples wide, const Image *out)
{
    int count = out->shape.width;
    uint8_t inks[STRETCH][4], rgb[STRETCH][3];
    for (int i = 0; i < 4; i++)
        narrow(wide[i], count, true, (uint8_t *)inks + i, 4);
    cmyk_convert(row->cmyk_transform, (uint8_t *)inks, (uint8_t *)rgb, count);
    for (int x = 0; x < count; x++)
        memcpy(out->pixels + (size_t)x * (size_t)out->shape.channels, rgb[x], 3);
}

static void convert_colours(const StoredRow *row, WideSamples wide, const Image *out)
{
    const TiffLayout *layout = row->layout;
    size_t channels = (size_t)out->shape.channels;
    if (layout->model == MODEL_CMYK) {
        convert_inks(row, wide, out);
    } else if (layout->model == MODEL_PALETTE) {
        for (int x = 0; x < out->shape.width; x++)
            memcpy(out->pixels + (size_t)x * channels,
                   layout->palette.colours[wide[0][x] >> (16 - layout->depth)], 3);
    } else {
        for (int i = 0; i < colour_count(out->shape.channels); i++)
            narrow(wide[i], out->shape.width, layout->zero_is_white, out->pixels + i, channels);
    }
}

static void convert_stretch(const StoredRow *row, int first, const Image *out)
{
    const TiffLayout *layout = row->layout;
    int count = out->shape.width, channels = out->shape.channels, last = layout->used_count - 1;
    WideSamples wide = {{0}};
    if (layout->depth == 8)
        widen(row, first, count, 8, wide);
    else if (layout->depth == 16)
        widen(row, first, count, 16, wide);
    else
        widen(row, first, count, layout->depth, wide);
    if (layout->is_premultiplied)
        unpremultiply(wide, last, count);
    convert_colours(row, wide, out);
    if (has_alpha(channels))
        narrow(wide[last], count, false, out->pixels + channels - 1, (size_t)channels);
}

static bool is_stored_as_wanted(const TiffLayout *layout)
{
    return layout->depth == 8 && layout->samples == layout->shape.channels &&
           layout->used_count == layout->samples && layout_planes(layout) == 1 &&
           layout->model != MODEL_CMYK && !layout->zero_is_white && !layout->is_premultiplied;
}

static void copy_16_bits(const StoredRow *row, int first, const Image *out)
{
    unsigned flip = row->layout->zero_is_white ? FULL : 0;
    for (size_t x = 0; x < (size_t)out->shape.width; x++)
        store_be16(out->pixels + 2 * x,
                   (uint16_t)(wide_sample(row->data, (size_t)first + x, 16, false) ^ flip));
}

void convert_samples(const StoredRow *row, int first, const Image *out)
{
    const TiffLayout *layout = row->layout;
    size_t channels = (size_t)out->shape.channels;
    if (row->keeps_16_bits) {
        copy_16_bits(row, first, out);
    } else if (is_stored_as_wanted(layout)) {
        memcpy(out->pixels, row->data + (size_t)first * channels,
               (size_t)shape_row_bytes(out->shape));
    } else if (layout->samples == 1 && 8 % layout->depth == 0) {
        palette_expand(&layout->palette, row->data, layout->depth, first, out);
    } else {
        for (int x = 0; x < out->shape.width; x += STRETCH) {
            Image part = {out->pixels + (size_t)x * channels, out->stride, out->shape};
            part.shape.width = min_int(STRETCH, out->shape.width - x);
            convert_stretch(row, first + x, &part);
        }
    }
}
