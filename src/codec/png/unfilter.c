/* Undoing a filter needs the pixel to the left, so a row cannot be done many bytes at once. But a
 * diagonal can: sixteen rows advance together, one to a lane, each a pixel behind the row above.
 *
 *     row 0   . . . . # # # # # # .       #  by the wave, in transposed tiles of 16 by 16 bytes
 *     row 1   . . . # # # # # # . .       .  a byte at a time, before and after it
 *     row 2   . . # # # # # # . . .
 */
#include "codec/png/filter.h"

enum { MAX_CHANNELS = 4 };

/* Each is all ones in the lanes that it names. Sub, Up and None are Paeth with zeros in place of
 * some neighbours, so rows with different filters can share a wave. */
typedef struct {
    Vector uses_left, uses_above, uses_corner, averages;
} LaneFilters;

/* The last pixel of each lane and the one above it, a vector to a channel, in the order needed. */
typedef struct {
    Vector left[MAX_CHANNELS], corner[MAX_CHANNELS];
} Wave;

static void unfilter_bytes(const Image *rows, int y, int from, int to)
{
    uint8_t *row = image_row(rows, y);
    RowFilter filter = (RowFilter)row[-1];
    for (int at = from; at < to; at++)
        row[at] += predict_byte(filter, row, row - rows->stride, at, rows->shape.channels);
}

/* Where the wave starts in a lane's row. */
static int wave_start(const Image *rows, int lane)
{
    return (LANES - lane) * rows->shape.channels;
}

static LaneFilters lane_filters(const Image *rows)
{
    Vector filters = {0};
    for (int lane = 0; lane < LANES; lane++)
        filters[lane] = image_row(rows, lane)[-1];
    Vector paeth = (Vector)(filters == FILTER_PAETH);
    return (LaneFilters){
        .uses_left = paeth | (Vector)(filters == FILTER_SUB),
        .uses_above = paeth | (Vector)(filters == FILTER_UP),
        .uses_corner = paeth,
        .averages = (Vector)(filters == FILTER_AVERAGE),
    };
}

static Wave first_wave(const Image *rows)
{
    Wave wave = {0};
    int channels = rows->shape.channels;
    for (int lane = 0; lane < LANES; lane++) {
        const uint8_t *left = image_row(rows, lane) + wave_start(rows, lane) - channels;
        const uint8_t *corner = left - rows->stride;
        for (int channel = 0; channel < channels; channel++) {
            wave.left[channel][lane] = left[channel];
            wave.corner[channel][lane] = corner[channel];
        }
    }
    return wave;
}

/* Unfilters a byte in each lane. `top` is the byte above lane 0's. */
ALWAYS_INLINE Vector advance(Wave *wave, const LaneFilters *filters, Vector differences,
                             uint8_t top, int channels)
{
    Vector left = wave->left[0], above = vector_shift_in(left, top);
    Vector bytes = differences + (vector_mean(left, above) & filters->averages) +
                   predict_paeth(left & filters->uses_left, above & filters->uses_above,
                                 wave->corner[0] & filters->uses_corner);
    UNROLLED
    for (int channel = 1; channel < channels; channel++) {
        wave->left[channel - 1] = wave->left[channel];
        wave->corner[channel - 1] = wave->corner[channel];
    }
    wave->left[channels - 1] = bytes;
    wave->corner[channels - 1] = above;
    return bytes;
}

ALWAYS_INLINE void run_wave_of(const Image *rows, int length, int channels)
{
    const LaneFilters filters = lane_filters(rows);
    Wave wave = first_wave(rows);
    size_t slant = rows->stride - (size_t)channels;
    uint8_t *start = rows->pixels + wave_start(rows, 0);
    const uint8_t *top = start - rows->stride;
    for (int at = 0; at < length; at += LANES) {
        Vector tile[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            tile[lane] = vector_load(start + lane * slant + at);
        vector_transpose(tile);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            tile[i] = advance(&wave, &filters, tile[i], top[at + i], channels);
        vector_transpose(tile);
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            vector_store(start + lane * slant + at, tile[lane]);
    }
}

ALWAYS_INLINE void run_any_wave(const Image *rows, int length)
{
    switch (rows->shape.channels) {
    case 1:
        run_wave_of(rows, length, 1);
        break;
    case 2:
        run_wave_of(rows, length, 2);
        break;
    case 3:
        run_wave_of(rows, length, 3);
        break;
    default:
        run_wave_of(rows, length, MAX_CHANNELS);
    }
}

#ifdef __x86_64__
/* The same lines, compiled with instructions that leave their operands intact. */
__attribute__((target("avx2"))) static void run_wave_avx2(const Image *rows, int length)
{
    run_any_wave(rows, length);
}
#endif

static void run_wave(const Image *rows, int length)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        run_wave_avx2(rows, length);
        return;
    }
#endif
    run_any_wave(rows, length);
}

static void unfilter_group(const Image *rows, int wave_length)
{
    for (int lane = 0; lane < LANES; lane++)
        unfilter_bytes(rows, lane, 0, wave_start(rows, lane));
    run_wave(rows, wave_length);
    for (int lane = 0; lane < LANES; lane++)
        unfilter_bytes(rows, lane, wave_start(rows, lane) + wave_length,
                       shape_row_bytes(rows->shape));
}

void unfilter_rows(const Image *rows)
{
    int size = shape_row_bytes(rows->shape), y = 0;
    int wave_length = (size - wave_start(rows, 0)) / LANES * LANES;
    for (; wave_length > 0 && y + LANES <= rows->shape.height; y += LANES) {
        Image group = image_band(rows, y, LANES);
        unfilter_group(&group, wave_length);
    }
    for (; y < rows->shape.height; y++)
        unfilter_bytes(rows, y, 0, size);
}
