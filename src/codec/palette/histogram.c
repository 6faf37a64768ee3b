#include "codec/palette/histogram.h"

#include <string.h>

enum { ALPHA_SHIFT = 24 };

ALWAYS_INLINE uint32_t colour_at(const uint8_t *pixel, int channels)
{
    uint32_t alpha = has_alpha(channels) ? pixel[channels - 1] : 255;
    uint32_t rgb = channels < 3 ? pixel[0] * 0x010101U
                                : pixel[0] | (uint32_t)pixel[1] << 8 | (uint32_t)pixel[2] << 16;
    return rgb | alpha << ALPHA_SHIFT;
}

ALWAYS_INLINE uint32_t key_of(const Histogram *histogram, uint32_t colour)
{
    uint32_t alpha = colour >> ALPHA_SHIFT, key = colour & histogram->mask;
    if (alpha == 255)
        return key | 255U << ALPHA_SHIFT;
    if (histogram->dropped_bits == 0)
        return key;
    if (alpha == 0)
        return 0;
    return key >> ALPHA_SHIFT ? key : key | 1U << ALPHA_SHIFT;
}

/* The key's slot, or the empty one where it belongs. */
ALWAYS_INLINE size_t find_slot(const Histogram *histogram, uint32_t key)
{
    const uint32_t golden_ratio = 0x9e3779b1;
    size_t slot = key * golden_ratio >> (32 - HISTOGRAM_SLOT_BITS);
    while (histogram->slots[slot] && histogram->keys[histogram->slots[slot] - 1] != key)
        slot = (slot + 1) % COUNT(histogram->slots);
    return slot;
}

/* There is room for one more cell. */
ALWAYS_INLINE void add(Histogram *histogram, uint32_t colour, Cell more)
{
    uint32_t key = key_of(histogram, colour);
    uint16_t *slot = &histogram->slots[find_slot(histogram, key)];
    if (!*slot) {
        histogram->keys[histogram->count] = key;
        histogram->cells[histogram->count] = (Cell){0};
        *slot = (uint16_t)++histogram->count;
    }
    Cell *cell = &histogram->cells[*slot - 1];
    cell->count += more.count;
    for (int i = 0; i < 4; i++)
        cell->sums[i] += more.sums[i];
}

static void clear(Histogram *histogram)
{
    histogram->count = 0;
    memset(histogram->slots, 0, sizeof histogram->slots);
}

static void coarsen(Histogram *histogram)
{
    static const int shifts[] = {16, 0, ALPHA_SHIFT, 8}; /* green, which shows most, goes last */
    int step = histogram->dropped_bits++, count = histogram->count;
    histogram->mask &= ~(1U << (shifts[step % 4] + step / 4));
    clear(histogram);
    for (int i = 0; i < count; i++)
        add(histogram, histogram->keys[i], histogram->cells[i]);
}

ALWAYS_INLINE void add_run(Histogram *histogram, uint32_t colour, uint64_t length)
{
    uint64_t weight = length * (colour >> ALPHA_SHIFT);
    add(histogram, colour,
        (Cell){length,
               {weight * (colour & 255), weight * (colour >> 8 & 255),
                weight * (colour >> 16 & 255), weight * 255}});
    while (histogram->count == MAX_CELLS)
        coarsen(histogram);
}

ALWAYS_INLINE void add_row(Histogram *histogram, const uint8_t *pixel, int width, int channels)
{
    uint32_t last = colour_at(pixel, channels);
    uint64_t length = 0;
    for (int x = 0; x < width; x++, length++, pixel += channels) {
        uint32_t colour = colour_at(pixel, channels);
        if (colour != last) {
            add_run(histogram, last, length);
            last = colour;
            length = 0;
        }
    }
    add_run(histogram, last, length);
}

void histogram_fill(Histogram *histogram, const Image *picture)
{
    clear(histogram);
    histogram->dropped_bits = 0;
    histogram->mask = UINT32_MAX;
    Shape shape = picture->shape;
    for (int y = 0; y < shape.height; y++) {
        if (shape.channels == 3)
            add_row(histogram, image_row(picture, y), shape.width, 3);
        else
            add_row(histogram, image_row(picture, y), shape.width, shape.channels);
    }
}

ALWAYS_INLINE void map_row(const Histogram *histogram, const uint8_t *values, uint8_t *row,
                           int width, int channels)
{
    const uint8_t *pixel = row;
    for (int x = 0; x < width; x++, pixel += channels) {
        size_t slot = find_slot(histogram, key_of(histogram, colour_at(pixel, channels)));
        row[x] = values[histogram->slots[slot] - 1];
    }
}

void histogram_map(const Histogram *histogram, const uint8_t *values, const Image *picture, int y)
{
    Shape shape = picture->shape;
    if (shape.channels == 3)
        map_row(histogram, values, image_row(picture, y), shape.width, 3);
    else
        map_row(histogram, values, image_row(picture, y), shape.width, shape.channels);
}
