#include "codec/palette/indexer.h"

#include <endian.h>
#include <string.h>

#include "codec/palette/quantise.h"

static size_t picture_size(Shape shape)
{
    return size_mul((size_t)shape_row_bytes(shape), (size_t)shape.height);
}

size_t indexer_memory(Shape shape, int colours)
{
    return size_add(picture_size(shape), colours ? sizeof(Quantiser) : 0);
}

bool indexer_start(Indexer *indexer, Shape shape, Error *err)
{
    if (!buffer_reset(&indexer->pixels, picture_size(shape), err))
        return false;
    indexer->picture = (Image){indexer->pixels.data, (size_t)shape_row_bytes(shape), shape};
    indexer->next_row = 0;
    indexer->is_bilevel = true;
    return true;
}

static bool is_black_or_white(const uint8_t *pixel, int channels)
{
    return (pixel[0] == 0 || pixel[0] == 255) &&
           (channels < 3 || (pixel[1] == pixel[0] && pixel[2] == pixel[0])) &&
           (!has_alpha(channels) || pixel[channels - 1] == 255);
}

/* Eight gray pixels to each of `count` bytes. False if one is neither black nor white. */
static bool pack_gray_bytes(const uint8_t *gray, size_t count, uint8_t *bits)
{
    const uint64_t low_bits = 0x0101010101010101, gather_in_top_byte = 0x8040201008040201;
    uint64_t impure = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t eight;
        memcpy(&eight, gray + 8 * i, sizeof eight);
        impure |= eight ^ eight << 1;
        bits[i] = (uint8_t)((le64toh(eight) & low_bits) * gather_in_top_byte >> 56);
    }
    return (impure & ~low_bits) == 0;
}

/* False if a pixel is not opaque black or white. */
static bool pack_bilevel(const uint8_t *row, Shape shape, uint8_t *bits)
{
    int x = shape.channels == 1 ? shape.width / 8 * 8 : 0;
    if (!pack_gray_bytes(row, (size_t)x / 8, bits))
        return false;
    for (unsigned byte = 0; x < shape.width; x++) {
        const uint8_t *pixel = row + (size_t)x * (size_t)shape.channels;
        if (!is_black_or_white(pixel, shape.channels))
            return false;
        byte = byte << 1 | (pixel[0] & 1);
        bits[x / 8] = (uint8_t)(byte << (7 - x % 8));
    }
    return true;
}

static uint8_t *packed_row(const Indexer *indexer, int y, int depth)
{
    return indexer->pixels.data + (size_t)y * packed_row_size(indexer->picture.shape.width, depth);
}

/* It goes backwards, since the pixels take the place of their bits. */
static void unpack_rows_so_far(Indexer *indexer)
{
    Shape shape = indexer->picture.shape;
    for (int y = indexer->next_row - 1; y >= 0; y--) {
        const uint8_t *bits = packed_row(indexer, y, 1);
        uint8_t *end = image_row(&indexer->picture, y + 1);
        for (int x = shape.width - 1; x >= 0; x--) {
            uint8_t level = bits[x / 8] >> (7 - x % 8) & 1 ? 255 : 0;
            if (has_alpha(shape.channels))
                *--end = 255;
            for (int i = 0; i < colour_count(shape.channels); i++)
                *--end = level;
        }
    }
    indexer->is_bilevel = false;
}

bool indexer_rows(Indexer *indexer, const Image *rows, Error *err)
{
    const Image *picture = &indexer->picture;
    if (rows->shape.height > picture->shape.height - indexer->next_row)
        return error_set(err, ERR_OUTPUT, "more rows than the picture has room for");
    for (int y = 0; y < rows->shape.height; y++, indexer->next_row++) {
        const uint8_t *row = image_row(rows, y);
        if (indexer->is_bilevel &&
            !pack_bilevel(row, picture->shape, packed_row(indexer, indexer->next_row, 1)))
            unpack_rows_so_far(indexer);
        if (!indexer->is_bilevel)
            memcpy(image_row(picture, indexer->next_row), row, picture->stride);
    }
    return true;
}

/* The depth at which levels of gray can stand in for the palette, or 0. */
static int gray_depth(const Palette *palette, int channels)
{
    bool is_bilevel = true;
    for (int i = 0; i < palette->count; i++)
        is_bilevel &= is_black_or_white(palette->colours[i], 4);
    if (is_bilevel)
        return 1;
    return channels == 1 && depth_for_colours(palette->count) == 8 ? 8 : 0;
}

static void index_pixels(Indexer *indexer, Quantiser *quantiser, int colours,
                         IndexedPicture *indexed)
{
    const Image *picture = &indexer->picture;
    Palette *palette = &indexed->palette;
    quantise(quantiser, picture, colours, palette);
    indexed->depth = gray_depth(palette, picture->shape.channels);
    if (indexed->depth) {
        for (int i = 0; i < quantiser->histogram.count; i++)
            quantiser->indices[i] =
                palette->colours[quantiser->indices[i]][0] >> (8 - indexed->depth);
        palette->count = 0;
    } else {
        indexed->depth = depth_for_colours(palette->count);
    }
    for (int y = 0; y < indexed->height; y++) {
        histogram_map(&quantiser->histogram, quantiser->indices, picture, y);
        pack_indices(image_row(picture, y), indexed->width, indexed->depth,
                     packed_row(indexer, y, indexed->depth));
    }
}

bool indexer_finish(Indexer *indexer, int colours, IndexedPicture *indexed, Error *err)
{
    Shape shape = indexer->picture.shape;
    *indexed = (IndexedPicture){
        .width = shape.width, .height = shape.height, .depth = 1, .rows = indexer->pixels.data};
    if (!indexer->is_bilevel) {
        if (!buffer_reserve(&indexer->quantiser, sizeof(Quantiser), err))
            return false;
        index_pixels(indexer, (Quantiser *)indexer->quantiser.data, colours, indexed);
    }
    indexed->stride = packed_row_size(shape.width, indexed->depth);
    return true;
}

void indexer_free(Indexer *indexer)
{
    buffer_free(&indexer->pixels);
    buffer_free(&indexer->quantiser);
}
