/* Resampling without alpha. Going down, a vector holds neighbouring columns, which share their
 * weights. Going across, sixteen rows are first transposed so that the same holds: no vector is
 * then part empty or summed sideways, whatever the number of taps or channels. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include <string.h>

#include "cpu/avx2/wide_sums.h"
#include "cpu/ops/resample.h"

enum {
    ROWS = 16,        /* transposed at a time */
    BLOCK = 8,        /* vectors transposed at a time */
    BLOCK_BYTES = 16, /* of each row in a block */
};

static void prepare_pairs(const ResampleAxis *axis, int output, int skip, int count,
                          WeightPair *pairs)
{
    const int32_t *weights = axis_weights(axis, output);
    for (int k = -skip; count > 0; count--, k += 2)
        *pairs++ = weight_pair(k >= 0 && k < axis->taps ? weights[k] : 0,
                               k + 1 < axis->taps ? weights[k + 1] : 0);
}

AVX2 void run_down(const Pass *pass, const Band *band)
{
    const ResampleAxis *axis = &pass->op->resample.y;
    const int count = shape_row_bytes(pass->out);
    const int pair_count = ceil_div(axis->taps, 2);
    WeightPair *pairs = band->scratch;
    const uint8_t **rows = (const uint8_t **)(pairs + pair_count);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        prepare_pairs(axis, y, 0, pair_count, pairs);
        for (int k = 0; k < 2 * pair_count; k++)
            rows[k] = window_row(&band->in, axis->first[y] + min_int(k, axis->taps - 1));
        uint8_t *out = band_row(band, y);
        for (int i = 0; i < count; i = next_step(i, VECTOR_BYTES, count))
            store_vector(out + i, weigh_rows(rows, i, pairs, pair_count, 0, RESAMPLE_SHIFT));
    }
}

/* Across, pixels are paired from even columns, so a window may start in the middle of a pair. */
static int pairs_across(const ResampleAxis *axis)
{
    return axis->taps / 2 + 1;
}

static void prepare_across(const Pass *pass, const Window *in)
{
    (void)in;
    const ResampleAxis *axis = &pass->op->resample.x;
    const int count = pairs_across(axis);
    WeightPair *pairs = pass->table;
    for (int x = 0; x < pass->out.width; x++, pairs += count)
        prepare_pairs(axis, x, axis->first[x] % 2, count, pairs);
}

/* Transposes 8x8 words in each half. */
AVX2_INLINE void transpose_words(__m256i block[BLOCK])
{
    for (int round = 0; round < 3; round++) {
        __m256i mixed[BLOCK];
        for (int k = 0; k < BLOCK; k += 2) {
            mixed[k] = _mm256_unpacklo_epi16(block[k / 2], block[k / 2 + BLOCK / 2]);
            mixed[k + 1] = _mm256_unpackhi_epi16(block[k / 2], block[k / 2 + BLOCK / 2]);
        }
        for (int k = 0; k < BLOCK; k++)
            block[k] = mixed[k];
    }
}

/* Makes a vector for each channel of each pair of pixels in a block: 8 of gray, or 6 of RGB. */
AVX2_INLINE void pair_block(int channels, const uint8_t *const rows[ROWS], int start,
                            __m256i *pairs)
{
    __m256i block[BLOCK];
    for (int k = 0; k < BLOCK; k++) {
        block[k] = load_halves(rows[k] + start, rows[k + BLOCK] + start);
        if (channels == 3)
            block[k] = SHUFFLE_HALVES(block[k], 0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11, 0, 0, 0, 0);
    }
    transpose_words(block);
    for (int k = 0; k < (channels == 3 ? 6 : BLOCK); k++)
        pairs[k] = block[k];
}

/* `bytes` starts at a pair of pixels, and may end beyond the rows, where samples count as 0. */
AVX2_INLINE void pair_rows(int channels, const uint8_t *const rows[ROWS], int row_bytes, Span bytes,
                           __m256i *pairs)
{
    const int step = channels == 3 ? 12 : BLOCK_BYTES;
    int start = bytes.first;
    for (; start < bytes.end && start + BLOCK_BYTES <= row_bytes; start += step, pairs += step / 2)
        pair_block(channels, rows, start, pairs);
    if (start >= bytes.end)
        return;

    uint8_t ends[ROWS][3 * BLOCK_BYTES] = {0};
    const uint8_t *end_rows[ROWS];
    for (int k = 0; k < ROWS; k++)
        end_rows[k] = memcpy(ends[k], rows[k] + start, (size_t)(row_bytes - start));
    for (int i = 0; start + i < bytes.end; i += step, pairs += step / 2)
        pair_block(channels, end_rows, i, pairs);
}

/* The bytes of a row that whole pairs cover, from the first of these outputs' windows to the last.
 */
static Span paired_bytes(const Pass *pass, Span outputs)
{
    const ResampleAxis *axis = &pass->op->resample.x;
    const int pair_bytes = 2 * pass->in.channels;
    return (Span){axis->first[outputs.first] / 2 * pair_bytes,
                  (axis->first[outputs.end - 1] / 2 + pairs_across(axis)) * pair_bytes};
}

/* The outputs from `first` on that are done together, so that their vectors stay in the first cache
 * level. Where windows are long, strips are longer, since neighbours transpose their overlap twice.
 */
static Span strip_from(const Pass *pass, int first)
{
    enum { STRIP_VECTORS = 600, WINDOWS = 8 };
    const int width = pass->out.width, channels = pass->in.channels;
    const double step = (double)pass->in.width / width;
    const int fitting = (int)(STRIP_VECTORS / (channels * (1 + step / 2)));
    const int wanted = max_int(fitting, (int)(WINDOWS * pass->op->resample.x.taps / step));
    const int end = first + (wanted / BLOCK_BYTES + 1) * BLOCK_BYTES;
    return (Span){first, end + BLOCK_BYTES > width ? width : end};
}

/* Makes a vector of words for each output sample. */
AVX2_INLINE void weigh_pairs(int channels, const Pass *pass, Span outputs, const __m256i *pairs,
                             __m256i *samples)
{
    const ResampleAxis axis = pass->op->resample.x;
    const int count = pairs_across(&axis);
    const int origin = axis.first[outputs.first] / 2;
    const WeightPair *weights = (const WeightPair *)pass->table + (ptrdiff_t)outputs.first * count;
    for (int x = outputs.first; x < outputs.end; x++) {
        const __m256i *in = pairs + pixel_offset(axis.first[x] / 2 - origin, channels);
        WideSums sums[3];
        for (int c = 0; c < channels; c++)
            sums[c] = wide_sums_from(1 << (RESAMPLE_SHIFT - 1));
        for (int k = 0; k < count; k++, weights++)
            for (int c = 0; c < channels; c++)
                wide_sums_add(&sums[c], *in++, weights);
        for (int c = 0; c < channels; c++)
            *samples++ = wide_sums_shift(&sums[c], RESAMPLE_SHIFT);
    }
}

AVX2 void store_rows(const __m256i *samples, int start, int row_bytes, uint8_t *const rows[ROWS])
{
    for (int i = 0; i < row_bytes; i = next_step(i, BLOCK_BYTES, row_bytes)) {
        __m256i block[BLOCK];
        for (int k = 0; k < BLOCK; k++) {
            __m256i bytes = _mm256_packus_epi16(samples[i + 2 * k], samples[i + 2 * k + 1]);
            block[k] = SHUFFLE_HALVES(bytes, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        transpose_words(block);
        for (int k = 0; k < BLOCK; k++)
            store_halves(rows[k] + start + i, rows[k + BLOCK] + start + i, block[k]);
    }
}

AVX2_INLINE void resample_across(int channels, const Pass *pass, const Band *band)
{
    __m256i *samples = band->scratch;
    for (int y = band->rows.first; y < band->rows.end; y += ROWS) {
        const uint8_t *in[ROWS];
        uint8_t *out[ROWS];
        for (int k = 0; k < ROWS; k++) {
            int row = min_int(y + k, band->rows.end - 1); /* a short band repeats its last row */
            in[k] = window_row(&band->in, row);
            out[k] = band_row(band, row);
        }
        for (Span strip = {0, 0}; strip.end < pass->out.width;) {
            strip = strip_from(pass, strip.end);
            const int count = span_length(strip) * channels;
            __m256i *pairs = samples + count;
            pair_rows(channels, in, shape_row_bytes(pass->in), paired_bytes(pass, strip), pairs);
            weigh_pairs(channels, pass, strip, pairs, samples);
            store_rows(samples, strip.first * channels, count, out);
        }
    }
}

AVX2 void run_across(const Pass *pass, const Band *band)
{
    if (pass->in.channels == 1)
        resample_across(1, pass, band);
    else
        resample_across(3, pass, band);
}

static void substitute_across(Pass *pass)
{
    const size_t weights = (size_t)pairs_across(&pass->op->resample.x) * (size_t)pass->out.width;
    int vectors = 0;
    for (Span strip = {0, 0}; strip.end < pass->out.width;) {
        strip = strip_from(pass, strip.end);
        int pairs = span_length(paired_bytes(pass, strip)) / 2 + BLOCK;
        vectors = max_int(vectors, span_length(strip) * pass->in.channels + pairs);
    }
    pass->run = run_across;
    pass->prepare = prepare_across;
    pass->table_bytes = weights * sizeof(WeightPair);
    pass->scratch_bytes = (size_t)vectors * VECTOR_BYTES;
    pass->min_rows = ROWS;
    pass->cost /= 4;
}

static void substitute_down(Pass *pass)
{
    const size_t pair_count = (size_t)ceil_div(pass->op->resample.y.taps, 2);
    pass->run = run_down;
    pass->scratch_bytes = pair_count * (sizeof(WeightPair) + 2 * sizeof(uint8_t *));
    pass->cost /= 3;
}

void substitute_resample(Pass *pass)
{
    const ResampleStep step = resample_step(pass);
    const int row_bytes = shape_row_bytes(pass->out);
    if (has_alpha(pass->op->in.channels))
        substitute_resample_with_alpha(pass);
    else if (step == RESAMPLE_ACROSS && row_bytes >= BLOCK_BYTES && pass->in.height >= ROWS / 2)
        substitute_across(pass);
    else if (step == RESAMPLE_DOWN && row_bytes >= VECTOR_BYTES)
        substitute_down(pass);
}

#endif
