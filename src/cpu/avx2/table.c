/* A byte shuffle looks up 16 entries, so a table takes 16 shuffles for 32 samples. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/twins.h"

enum { PART = 16, PARTS_PER_HALF = 8 };

/* A shuffle gives 0 for a negative index. Counting the index down by 16 for each part of its half
 * of the table therefore finds its own part and all before it; each part is stored XORed with the
 * one before, so that those cancel. */
AVX2 void split_table(const uint8_t *levels, __m256i parts[2][PARTS_PER_HALF])
{
    for (int half = 0; half < 2; half++) {
        __m256i before = _mm256_setzero_si256();
        for (int k = 0; k < PARTS_PER_HALF; k++, levels += PART) {
            __m256i part = load_halves(levels, levels);
            parts[half][k] = _mm256_xor_si256(part, before);
            before = part;
        }
    }
}

AVX2_INLINE __m256i look_up(__m256i parts[2][PARTS_PER_HALF], __m256i samples)
{
    __m256i index = _mm256_and_si256(samples, _mm256_set1_epi8(0x7F));
    __m256i dark = _mm256_setzero_si256();
    __m256i light = _mm256_setzero_si256();
    for (int k = 0; k < PARTS_PER_HALF; k++) {
        dark = _mm256_xor_si256(dark, _mm256_shuffle_epi8(parts[0][k], index));
        light = _mm256_xor_si256(light, _mm256_shuffle_epi8(parts[1][k], index));
        index = _mm256_sub_epi8(index, _mm256_set1_epi8(PART));
    }
    return _mm256_blendv_epi8(dark, light, samples);
}

AVX2 void run_table(const Pass *pass, const Band *band)
{
    static const uint32_t alpha_masks[] = {0, 0xFF00FF00, 0, 0xFF000000};
    const __m256i is_alpha = _mm256_set1_epi32((int32_t)alpha_masks[pass->in.channels - 1]);
    const int count = shape_row_bytes(pass->in);
    __m256i parts[2][PARTS_PER_HALF];
    split_table(pass_levels(pass), parts);
    for (int y = band->rows.first; y < band->rows.end; y++) {
        const uint8_t *in = window_row(&band->in, y);
        uint8_t *out = band_row(band, y);
        for (int i = 0; i < count; i = next_step(i, VECTOR_BYTES, count)) {
            __m256i samples = load_vector(in + i);
            store_vector(out + i, _mm256_blendv_epi8(look_up(parts, samples), samples, is_alpha));
        }
    }
}

void substitute_table(Pass *pass)
{
    if (pass->in.channels != pass->out.channels || shape_row_bytes(pass->in) < VECTOR_BYTES)
        return;
    pass->run = run_table;
    pass->cost -= 0.2;
}

#endif
