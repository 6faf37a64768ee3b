#include "codec/palette/indexed.h"

#include <string.h>

#include "codec/colour/profile.h"

int palette_alpha_count(const Palette *palette)
{
    int count = palette->count;
    while (count > 0 && palette->colours[count - 1][3] == 255)
        count--;
    return count;
}

bool palette_is_gray(const Palette *palette)
{
    for (int i = 0; i < palette->count; i++) {
        const uint8_t *colour = palette->colours[i];
        if (colour[1] != colour[0] || colour[2] != colour[0])
            return false;
    }
    return true;
}

int palette_find(const Palette *palette, const uint8_t colour[4])
{
    for (int i = 0; i < palette->count; i++)
        if (memcmp(palette->colours[i], colour, 4) == 0)
            return i;
    return -1;
}

bool palette_admit(Palette *palette, const uint8_t colour[4], int most)
{
    if (palette_find(palette, colour) >= 0)
        return true;
    if (palette->count >= most)
        return false;
    memcpy(palette->colours[palette->count++], colour, 4);
    return true;
}

int depth_for_colours(int count)
{
    int depth = 1;
    while (count > 1 << depth)
        depth *= 2;
    return depth;
}

bool indexed_fit_profile(const IndexedPicture *picture, Buffer *profile, Error *err)
{
    int colours = picture->palette.count ? 3 : 1;
    if (!profile->size || profile_colours(buffer_bytes(profile)) == colours)
        return true;
    Buffer original = *profile;
    *profile = (Buffer){0};
    bool ok =
        indexed_is_bilevel(picture) || profile_counterpart(buffer_bytes(&original), profile, err);
    buffer_free(&original);
    return ok;
}

void pack_indices(const uint8_t *indices, int width, int depth, uint8_t *packed)
{
    if (depth == 8) {
        memmove(packed, indices, (size_t)width);
        return;
    }
    for (int x = 0; x < width;) {
        unsigned byte = 0;
        for (int shift = 8 - depth; shift >= 0 && x < width; shift -= depth)
            byte |= (unsigned)indices[x++] << shift;
        *packed++ = (uint8_t)byte;
    }
}

ALWAYS_INLINE void expand(const Palette *palette, const uint8_t *packed, int depth, int first,
                          int count, size_t channels, uint8_t *out)
{
    unsigned mask = (1U << depth) - 1;
    size_t bit = (size_t)first * (size_t)depth;
    for (int x = 0; x < count; x++, bit += (size_t)depth, out += channels) {
        unsigned index = packed[bit / 8] >> (8 - depth - (int)(bit % 8)) & mask;
        memcpy(out, palette->colours[index], channels);
    }
}

/* Scanned pages are large, so they go by a table of four pixels for each half of a byte. */
static void expand_bits(const Palette *palette, const uint8_t *packed, int first, int count,
                        uint8_t *out)
{
    uint8_t quads[16][4];
    for (int bits = 0; bits < 16; bits++)
        for (int x = 0; x < 4; x++)
            quads[bits][x] = palette->colours[bits >> (3 - x) & 1][0];
    int x = min_int(count, -first & 7);
    expand(palette, packed, 1, first, x, 1, out);
    for (const uint8_t *byte = packed + (first + x) / 8; x + 8 <= count; x += 8, byte++) {
        memcpy(out + x, quads[*byte >> 4], 4);
        memcpy(out + x + 4, quads[*byte & 15], 4);
    }
    expand(palette, packed, 1, first + x, count - x, 1, out + x);
}

void palette_expand(const Palette *palette, const uint8_t *packed, int depth, int first,
                    const Image *out)
{
    int count = out->shape.width, channels = out->shape.channels;
    if (channels == 1 && depth == 1)
        expand_bits(palette, packed, first, count, out->pixels);
    else if (channels == 1)
        expand(palette, packed, depth, first, count, 1, out->pixels);
    else if (channels == 3)
        expand(palette, packed, depth, first, count, 3, out->pixels);
    else
        expand(palette, packed, depth, first, count, 4, out->pixels);
}
