/* Warps pictures without alpha, eight pixels at a time, by gathering their corners. Pixels that
 * read near the input's edge are left to plain C. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include <stdlib.h>
#include <string.h>

#include "cpu/avx2/twins.h"
#include "cpu/ops/warp.h"
#include "ops/warp.h"

/* A position has these bits below the fraction that counts. They matter only for their carry. */
enum { LOW_BITS = WARP_SHIFT - WARP_FRACTION_BITS, LOW_MASK = (1 << LOW_BITS) - 1 };
enum { FRACTION_MASK = (1 << WARP_FRACTION_BITS) - 1 };

/* A gather reads so many bytes for each pixel. */
enum { GATHERED = 4 };

/* How far each of the eight pixels lies from the first along one axis, in two parts. */
typedef struct {
    __m256i high, low;
} Steps;

AVX2 Steps steps_of(int64_t step)
{
    int32_t high[VECTOR_PIXELS], low[VECTOR_PIXELS];
    for (int i = 0; i < VECTOR_PIXELS; i++) {
        high[i] = (int32_t)(i * step >> LOW_BITS);
        low[i] = (int32_t)(i * step & LOW_MASK);
    }
    return (Steps){load_vector(high), load_vector(low)};
}

/* The pixels' positions, in 256ths, from the whole number at or before the first's. */
AVX2_INLINE __m256i positions(int64_t first, const Steps *steps)
{
    __m256i low = _mm256_add_epi32(steps->low, _mm256_set1_epi32((int32_t)(first & LOW_MASK)));
    __m256i high = _mm256_set1_epi32((int32_t)(first >> LOW_BITS & FRACTION_MASK));
    return _mm256_add_epi32(_mm256_add_epi32(high, steps->high), _mm256_srli_epi32(low, LOW_BITS));
}

/* Whether all eight pixels lie before `end`, and none before 0. */
static inline bool is_inside(int64_t first, int64_t step, int end)
{
    int64_t last = first + (VECTOR_PIXELS - 1) * step;
    return first >= 0 && last >= 0 && first >> WARP_SHIFT < end && last >> WARP_SHIFT < end;
}

/* The channel's samples of the left and the right corner, as two words. `right` was gathered from
 * the left pixel's last byte. */
AVX2_INLINE __m256i corner_pair(__m256i left, __m256i right, int channel)
{
    left = _mm256_srli_epi32(left, 8 * channel);
    right = channel < 2 ? _mm256_slli_epi32(right, 8 - 8 * channel) : _mm256_srli_epi32(right, 8);
    return _mm256_and_si256(_mm256_blend_epi16(left, right, 0xAA), _mm256_set1_epi16(0xFF));
}

/* On an EPYC, eight loads are as fast as the gather instruction or faster. */
AVX2_INLINE __m256i gather(const uint8_t *from, __m256i offsets)
{
    int32_t at[VECTOR_PIXELS], words[VECTOR_PIXELS];
    store_vector(at, offsets);
    for (int i = 0; i < VECTOR_PIXELS; i++)
        memcpy(&words[i], from + at[i], GATHERED);
    return _mm256_setr_epi32(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                             words[7]);
}

/* `origin` is the pixel that the positions count from. */
AVX2_INLINE __m256i blend(int channels, const uint8_t *origin, int stride, __m256i u, __m256i v)
{
    const __m256i mask = _mm256_set1_epi32(FRACTION_MASK);
    __m256i x = _mm256_srai_epi32(u, WARP_FRACTION_BITS);
    __m256i y = _mm256_srai_epi32(v, WARP_FRACTION_BITS);
    __m256i offsets = _mm256_add_epi32(_mm256_mullo_epi32(y, _mm256_set1_epi32(stride)),
                                       _mm256_mullo_epi32(x, _mm256_set1_epi32(channels)));
    __m256i right = _mm256_and_si256(u, mask), lower = _mm256_and_si256(v, mask);
    __m256i left = _mm256_sub_epi32(_mm256_set1_epi32(1 << WARP_FRACTION_BITS), right);
    __m256i across = _mm256_or_si256(left, _mm256_slli_epi32(right, 16));

    __m256i corners[4];
    for (int k = 0; k < 4; k += 2, origin += stride) {
        corners[k] = gather(origin, offsets);
        corners[k + 1] = channels == 1 ? corners[k] : gather(origin + channels - 1, offsets);
    }

    __m256i pixels = _mm256_setzero_si256();
    for (int c = 0; c < channels; c++) {
        __m256i above = _mm256_madd_epi16(corner_pair(corners[0], corners[1], c), across);
        __m256i below = _mm256_madd_epi16(corner_pair(corners[2], corners[3], c), across);
        __m256i sum = _mm256_add_epi32(_mm256_slli_epi32(above, WARP_FRACTION_BITS),
                                       _mm256_mullo_epi32(_mm256_sub_epi32(below, above), lower));
        sum = _mm256_add_epi32(sum, _mm256_set1_epi32(1 << (WARP_WEIGHT_SHIFT - 1)));
        pixels = _mm256_or_si256(
            pixels, _mm256_slli_epi32(_mm256_srli_epi32(sum, WARP_WEIGHT_SHIFT), 8 * c));
    }
    return pixels;
}

AVX2_INLINE void warp_columns(int channels, const Pass *pass, const Band *band, Span columns)
{
    const WarpOp op = pass->op->warp;
    const Window in = band->in; /* the whole picture, so its rows are a stride apart */
    const Steps u_steps = steps_of(op.du_dx), v_steps = steps_of(op.dv_dx);
    const int end_x = pass->in.width - (channels == 1 ? GATHERED - 1 : 1);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        uint8_t *out = band_row(band, y);
        for (int x = columns.first; x < columns.end; x += VECTOR_PIXELS) {
            Span run = {x, min_int(x + VECTOR_PIXELS, columns.end)};
            int64_t u = op.u0 + x * op.du_dx + y * op.du_dy;
            int64_t v = op.v0 + x * op.dv_dx + y * op.dv_dy;
            if (span_length(run) < VECTOR_PIXELS || !is_inside(u, op.du_dx, end_x) ||
                !is_inside(v, op.dv_dx, pass->in.height - 1)) {
                warp_block(pass, band, run, (Span){y, y + 1});
                continue;
            }
            const uint8_t *origin = window_row(&in, (int)(v >> WARP_SHIFT)) +
                                    pixel_offset((int)(u >> WARP_SHIFT), channels);
            store_pixels(channels, out + pixel_offset(x, channels),
                         blend(channels, origin, (int)in.stride, positions(u, &u_steps),
                               positions(v, &v_steps)));
        }
    }
}

AVX2 void run_warp(const Pass *pass, const Band *band)
{
    enum { BLOCK_WIDTH = 4 * WARP_BLOCK_SIDE };
    for (int left = 0; left < pass->out.width; left += BLOCK_WIDTH) {
        Span columns = {left, min_int(left + BLOCK_WIDTH, pass->out.width)};
        if (pass->in.channels == 1)
            warp_columns(1, pass, band, columns);
        else
            warp_columns(3, pass, band, columns);
    }
}

void substitute_warp(Pass *pass)
{
    /* The gathers' offsets have 32 bits, which is ample for a turn. */
    const int64_t longest_step = (int64_t)2 << WARP_SHIFT;
    const WarpOp *op = &pass->op->warp;
    if (has_alpha(pass->in.channels) || llabs(op->du_dx) > longest_step ||
        llabs(op->dv_dx) > longest_step)
        return;
    pass->run = run_warp;
    pass->cost /= 2;
}

#endif
