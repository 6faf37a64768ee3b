/* Lookup tables: given, or made from the picture's histogram. */
#include "cpu/ops/ops.h"
#include "ops/levels.h"

ALWAYS_INLINE void look_up_pixels(int channels, const uint8_t *levels, const uint8_t *restrict in,
                                  uint8_t *restrict out, int width)
{
    for (int x = 0; x < width; x++, in += channels, out += channels)
        for (int c = 0; c < channels; c++)
            out[c] = c < colour_count(channels) ? levels[in[c]] : in[c];
}

static void look_up_row(const uint8_t *levels, const uint8_t *in, uint8_t *out, Shape shape)
{
    WITH_CHANNELS(shape.channels, look_up_pixels, levels, in, out, shape.width);
}

static void run_table(const Pass *pass, const Band *band)
{
    for (int y = band->rows.first; y < band->rows.end; y++)
        look_up_row(pass_levels(pass), window_row(&band->in, y), band_row(band, y), pass->in);
}

static void run_false_colour(const Pass *pass, const Band *band)
{
    const TableOp *table = &pass->op->table;
    const Shape from = pass->in;
    const int channels = pass->out.channels;
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *restrict in = window_row(&band->in, y);
        uint8_t *restrict out = band_row(band, y);
        for (int x = 0; x < from.width; x++, in += from.channels, out += channels) {
            for (int c = 0; c < 3; c++)
                out[c] = table->levels[c][in[0]];
            if (has_alpha(channels))
                out[3] = in[1];
        }
    }
}

void describe_table(Pass *pass)
{
    pass->run = pass->in.channels == pass->out.channels ? run_table : run_false_colour;
    pass->cost = 0.3;
}

/* Neighbours often share a level, and would wait for one another on a single counter. */
enum { HISTOGRAM_COPIES = 4 };

ALWAYS_INLINE void count_row(int channels, const uint8_t *in, int width,
                             uint64_t counts[HISTOGRAM_COPIES][256])
{
    const int colours = colour_count(channels);
    for (int x = 0; x < width; x++, in += channels) {
        bool shows = !has_alpha(channels) || in[colours] > 0;
        for (int c = 0; c < colours; c++)
            counts[(unsigned)(x + c) % HISTOGRAM_COPIES][in[c]] += shows;
    }
}

static void make_levels(const Pass *pass, const Window *in)
{
    uint64_t counts[HISTOGRAM_COPIES][256] = {0};
    for (int y = 0; y < pass->in.height; y++)
        WITH_CHANNELS(pass->in.channels, count_row, window_row(in, y), pass->in.width, counts);
    uint64_t *histogram = counts[0];
    for (int copy = 1; copy < HISTOGRAM_COPIES; copy++)
        for (int level = 0; level < 256; level++)
            histogram[level] += counts[copy][level];

    uint8_t *levels = pass->table;
    if (pass->op->levels.rule == LEVELS_OTSU) {
        int threshold = otsu_threshold(histogram);
        for (int level = 0; level < 256; level++)
            levels[level] = level > threshold ? 255 : 0;
    } else {
        StretchRange range = stretch_range(histogram, pass->op->levels.cut_per_million);
        for (int level = 0; level < 256; level++)
            levels[level] = stretch_level(range, level);
    }
}

void describe_levels(Pass *pass)
{
    pass->needs_whole = true;
    pass->prepare = make_levels;
    pass->table_bytes = 256;
    pass->run = run_table;
    pass->cost = 0.8;
}
