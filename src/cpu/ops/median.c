/* The median of a square. */
#include <string.h>

#include "cpu/ops/tile.h"

/* Settles the medians a bit at a time, from the top: each is the highest value that no more than
 * half of its square lies below. Counts fit a byte, so this vectorises as widely as anything can.
 */
static void filter_opaque(const Tile *restrict tile, uint8_t *restrict out)
{
    const int size = tile->width;
    const int count = tile->count;
    const uint8_t half = (uint8_t)(size * size / 2);
    memset(out, 0, (size_t)count);
    for (uint8_t bit = 0x80; bit; bit >>= 1) {
        uint8_t below[TILE_SAMPLES];
        memset(below, 0, (size_t)count);
        for (int k = 0; k < size * size; k++) {
            const uint8_t *in = tile_samples(tile, k % size, k / size);
            for (int i = 0; i < count; i++)
                below[i] += in[i] < (uint8_t)(out[i] | bit);
        }
        for (int i = 0; i < count; i++)
            out[i] |= below[i] <= half ? bit : 0;
    }
}

/* The weights of one channel's values in a square that slides along the row. */
typedef struct {
    int weights[256];
    int total;
    int median; /* the last one found, since the next lies near */
    int below;  /* the weight of the values under it */
} Histogram;

/* Adds a column to the square, or with a `sign` of -1 takes it out. Alpha weighs the colours. */
ALWAYS_INLINE void count_column(Histogram *histogram, const Tile *tile, int x, int channel,
                                int sign)
{
    const int alpha = tile->channels - 1;
    for (int row = 0; row < tile->height; row++) {
        const uint8_t *pixel = tile_samples(tile, x, row);
        int weight = sign * (channel == alpha ? 1 : pixel[alpha]);
        histogram->weights[pixel[channel]] += weight;
        histogram->total += weight;
        histogram->below += weight * (pixel[channel] < histogram->median);
    }
}

ALWAYS_INLINE uint8_t find_median(Histogram *histogram)
{
    if (histogram->total == 0)
        return 0;
    const int half = histogram->total / 2;
    while (histogram->below > half)
        histogram->below -= histogram->weights[--histogram->median];
    while (histogram->below + histogram->weights[histogram->median] <= half)
        histogram->below += histogram->weights[histogram->median++];
    return (uint8_t)histogram->median;
}

static void filter_with_alpha(const Tile *restrict tile, uint8_t *restrict out)
{
    const int size = tile->width;
    const int channels = tile->channels;
    const int alpha = channels - 1;
    for (int c = alpha; c >= 0; c--) {
        Histogram histogram = {0};
        for (int x = 0; x < size - 1; x++)
            count_column(&histogram, tile, x, c, 1);
        for (int x = 0; x < tile->count / channels; x++) {
            uint8_t *pixel = out + pixel_offset(x, channels);
            count_column(&histogram, tile, x + size - 1, c, 1);
            pixel[c] = c == alpha || pixel[alpha] ? find_median(&histogram) : 0;
            count_column(&histogram, tile, x, c, -1);
        }
    }
}

void filter_median_tile(const Pass *pass, const Tile *restrict tile, uint8_t *restrict out)
{
    (has_alpha(pass->in.channels) ? filter_with_alpha : filter_opaque)(tile, out);
}

static void run_median(const Pass *pass, const Band *band)
{
    filter_tiles(pass, band, filter_median_tile, NULL);
}

void describe_median(Pass *pass)
{
    const int size = pass->op->median.size;
    pass->run = run_median;
    pass->halo = size / 2;
    pass->cost = has_alpha(pass->in.channels) ? 6 + 1.5 * size : 0.2 * size * size;
    pass->row_cost = 30 + 5 * size * size;
}
