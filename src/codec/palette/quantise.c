#include "codec/palette/quantise.h"

#include <stdlib.h>

/* A cluster's colour, in a number that sorts as the palette does. */
typedef uint64_t Entry;

enum { COLOUR_SHIFT = 8, ORDER_SHIFT = 40, BRIGHTNESS_BITS = 12 };

static Entry entry_of(uint32_t colour, int cluster)
{
    uint32_t brightness = 5 * (colour & 255) + 9 * (colour >> 8 & 255) + 2 * (colour >> 16 & 255);
    Entry order = colour >> 24 << BRIGHTNESS_BITS | brightness;
    return order << ORDER_SHIFT | (Entry)colour << COLOUR_SHIFT | (Entry)cluster;
}

static int compare_entries(const void *a, const void *b)
{
    return (*(const Entry *)a > *(const Entry *)b) - (*(const Entry *)a < *(const Entry *)b);
}

static uint32_t colour_of(const Mass *mass)
{
    uint64_t alpha = mass->sums[3];
    if (alpha == 0)
        return 0;
    uint32_t colour = (uint32_t)(mass_centre(mass).at[3] + STEPS_PER_LEVEL / 2) / STEPS_PER_LEVEL;
    for (int i = 2; i >= 0; i--)
        colour = colour << 8 | clamp_byte((int)((mass->sums[i] * 255 + alpha / 2) / alpha));
    return colour;
}

static void place_points(Quantiser *quantiser, uint64_t pixels)
{
    const uint64_t most_weight = 1 << 27;
    uint64_t pixels_per_weight = pixels / most_weight + 1;
    for (int i = 0; i < quantiser->histogram.count; i++) {
        const Cell *cell = &quantiser->histogram.cells[i];
        Point *point = &quantiser->points[i];
        *point = (Point){.weight = (uint32_t)((cell->count - 1) / pixels_per_weight + 1),
                         .cell = (uint16_t)i};
        uint64_t divisor = cell->count * 255;
        for (int axis = 0; axis < 4; axis++)
            point->position.at[axis] =
                (int32_t)((cell->sums[axis] * STEPS_PER_LEVEL + divisor / 2) / divisor);
    }
}

/* These two set `indices` to each cell's cluster, and return the number of entries. */
static int keep_colours(Quantiser *quantiser, Entry *entries)
{
    const Histogram *histogram = &quantiser->histogram;
    for (int i = 0; i < histogram->count; i++) {
        quantiser->indices[i] = (uint8_t)i;
        entries[i] = entry_of(histogram->keys[i], i);
    }
    return histogram->count;
}

static int reduce_colours(Quantiser *quantiser, uint64_t pixels, int wanted, Entry *entries)
{
    Point *points = quantiser->points;
    int point_count = quantiser->histogram.count, count = 0;
    Mass masses[MAX_COLOURS];
    place_points(quantiser, pixels);
    split_points(points, point_count, wanted);
    refine_clusters(points, point_count, masses);
    for (int i = 0; i < point_count; i++)
        quantiser->indices[points[i].cell] = points[i].cluster;
    for (int i = 0; i < MAX_COLOURS; i++)
        if (masses[i].weight)
            entries[count++] = entry_of(colour_of(&masses[i]), i);
    return count;
}

void quantise(Quantiser *quantiser, const Image *picture, int wanted, Palette *palette)
{
    Histogram *histogram = &quantiser->histogram;
    histogram_fill(histogram, picture);
    Entry entries[MAX_COLOURS];
    bool is_exact = histogram->dropped_bits == 0 && histogram->count <= wanted;
    palette->count = is_exact
                         ? keep_colours(quantiser, entries)
                         : reduce_colours(quantiser, shape_pixels(picture->shape), wanted, entries);
    qsort(entries, (size_t)palette->count, sizeof *entries, compare_entries);

    uint8_t places[MAX_COLOURS] = {0};
    for (int i = 0; i < palette->count; i++) {
        places[(uint8_t)entries[i]] = (uint8_t)i;
        for (int channel = 0; channel < 4; channel++)
            palette->colours[i][channel] = (uint8_t)(entries[i] >> (COLOUR_SHIFT + 8 * channel));
    }
    for (int i = 0; i < histogram->count; i++)
        quantiser->indices[i] = places[quantiser->indices[i]];
}
