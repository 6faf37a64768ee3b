/* Resampling with alpha, eight premultiplied samples at a time. Going across, they come from
 * several rows, which share their weights. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include <string.h>

#include "cpu/avx2/alpha.h"
#include "cpu/ops/resample.h"
#include "ops/alpha.h"

enum { MAX_ROWS = VECTOR_SAMPLES / 2 };

/* The int64 sums of the even samples, and of the odd ones. */
typedef struct {
    __m256i even, odd;
} LongSums;

AVX2_INLINE LongSums start_sums(void)
{
    const __m256i half = _mm256_set1_epi64x(1 << (RESAMPLE_SHIFT - 1));
    return (LongSums){half, half};
}

AVX2_INLINE void add_tap(LongSums *sums, __m256i samples, int32_t weight)
{
    const __m256i weights = _mm256_set1_epi32(weight);
    sums->even = _mm256_add_epi64(sums->even, _mm256_mul_epi32(samples, weights));
    sums->odd =
        _mm256_add_epi64(sums->odd, _mm256_mul_epi32(_mm256_srli_epi64(samples, 32), weights));
}

AVX2_INLINE __m256i finish_sums(int channels, LongSums sums)
{
    __m256i samples = _mm256_blend_epi32(_mm256_srli_epi64(sums.even, RESAMPLE_SHIFT),
                                         _mm256_slli_epi64(sums.odd, 32 - RESAMPLE_SHIFT), 0xAA);
    samples = _mm256_max_epi32(samples, _mm256_setzero_si256());
    return _mm256_min_epi32(samples, spread_alpha(channels, samples));
}

AVX2_INLINE void premultiply_row(int channels, const uint8_t *in, int32_t *out, int count)
{
    _Static_assert(PREMULTIPLIED_SCALE == 1 << 4, "the scale is a shift");
    for (int i = 0; i < count; i = next_step(i, VECTOR_SAMPLES, count))
        store_vector(out + i, _mm256_slli_epi32(load_premultiplied(channels, in + i, 255), 4));
}

AVX2_INLINE void unpremultiply_row(int channels, const int32_t *in, uint8_t *out, int count)
{
    const __m256i opaque = _mm256_set1_epi32(255);
    const __m256i scale = _mm256_set1_epi32(PREMULTIPLIED_ALPHA_SCALE);
    for (int i = 0; i < count; i = next_step(i, VECTOR_SAMPLES, count)) {
        __m256i samples = load_vector(in + i);
        __m256i sums = with_alpha(channels, _mm256_mullo_epi32(samples, opaque), samples);
        store_pixels(1, out + i, _mm256_min_epi32(unpremultiply(channels, sums, scale), opaque));
    }
}

AVX2_INLINE void resample_down(int channels, ResampleAxis axis, const Band *band, int y, int count)
{
    const int32_t *weights = axis_weights(&axis, y);
    const int32_t **rows = band->scratch;
    for (int k = 0; k < axis.taps; k++)
        rows[k] = (const int32_t *)window_row(&band->in, axis.first[y] + k);
    int32_t *out = (int32_t *)band_row(band, y);
    for (int i = 0; i < count; i = next_step(i, VECTOR_SAMPLES, count)) {
        LongSums sums = start_sums();
        for (int k = 0; k < axis.taps; k++)
            add_tap(&sums, load_vector(rows[k] + i), weights[k]);
        store_vector(out + i, finish_sums(channels, sums));
    }
}

AVX2_INLINE __m256i load_column(int channels, const int32_t *const rows[MAX_ROWS], int x)
{
    const ptrdiff_t i = pixel_offset(x, channels);
    if (channels == 4)
        return load_halves(rows[0] + i, rows[1] + i);
    int64_t pixels[MAX_ROWS];
    for (int k = 0; k < MAX_ROWS; k++)
        memcpy(&pixels[k], rows[k] + i, sizeof *pixels);
    return _mm256_setr_epi64x(pixels[0], pixels[1], pixels[2], pixels[3]);
}

/* Does the rows from y on that fill a vector. A short band repeats its last row. */
AVX2_INLINE void resample_across(int channels, ResampleAxis axis, const Band *band, int y,
                                 int width)
{
    const int32_t *in[MAX_ROWS];
    int32_t *out[MAX_ROWS];
    for (int k = 0; k < MAX_ROWS; k++) {
        int row = min_int(y + k, band->rows.end - 1);
        in[k] = (const int32_t *)window_row(&band->in, row);
        out[k] = (int32_t *)band_row(band, row);
    }
    for (int x = 0; x < width; x++) {
        const int32_t *weights = axis_weights(&axis, x);
        LongSums sums = start_sums();
        for (int k = 0; k < axis.taps; k++)
            add_tap(&sums, load_column(channels, in, axis.first[x] + k), weights[k]);
        int32_t column[VECTOR_SAMPLES];
        store_vector(column, finish_sums(channels, sums));
        for (int k = 0; k < VECTOR_SAMPLES / channels; k++)
            memcpy(out[k] + pixel_offset(x, channels), column + pixel_offset(k, channels),
                   channels * sizeof *column);
    }
}

AVX2_INLINE void resample_band(int channels, const Pass *pass, const Band *band)
{
    const ResampleOp *op = &pass->op->resample;
    const ResampleStep step = resample_step(pass);
    const int count = pass->out.width * channels;
    const int rows_at_once = step == RESAMPLE_ACROSS ? VECTOR_SAMPLES / channels : 1;
    for (int y = band->rows.first; y < band->rows.end; y += rows_at_once) {
        if (step == RESAMPLE_PREMULTIPLY)
            premultiply_row(channels, window_row(&band->in, y), (int32_t *)band_row(band, y),
                            count);
        else if (step == RESAMPLE_ACROSS)
            resample_across(channels, op->x, band, y, pass->out.width);
        else if (step == RESAMPLE_DOWN)
            resample_down(channels, op->y, band, y, count);
        else
            unpremultiply_row(channels, (const int32_t *)window_row(&band->in, y),
                              band_row(band, y), count);
    }
}

AVX2 void run_with_alpha(const Pass *pass, const Band *band)
{
    if (pass->op->in.channels == 2)
        resample_band(2, pass, band);
    else
        resample_band(4, pass, band);
}

void substitute_resample_with_alpha(Pass *pass)
{
    const ResampleStep step = resample_step(pass);
    const int channels = pass->op->in.channels;
    if (step == RESAMPLE_ACROSS)
        pass->min_rows = VECTOR_SAMPLES / channels;
    else if (step == RESAMPLE_PICK || pass->out.width * channels < VECTOR_SAMPLES)
        return;
    if (step == RESAMPLE_DOWN)
        pass->scratch_bytes = (size_t)pass->op->resample.y.taps * sizeof(int32_t *);
    pass->run = run_with_alpha;
    pass->cost /= 2;
}

#endif
