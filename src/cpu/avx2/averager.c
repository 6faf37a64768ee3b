/* Weighted means, eight samples at a time. Plain C does the few that are left over. */
#include "cpu/avx2/avx2.h"

#ifdef __x86_64__

#include "cpu/avx2/alpha.h"

AVX2_INLINE void add_vectors(int channels, uint32_t *sums, const uint8_t *in, int count,
                             uint32_t weight)
{
    const __m256i weights = _mm256_set1_epi32((int32_t)weight);
    for (int i = 0; i < count; i += VECTOR_SAMPLES) {
        __m256i samples =
            has_alpha(channels) ? load_premultiplied(channels, in + i, 1) : load_pixels(1, in + i);
        store_vector(sums + i,
                     _mm256_add_epi32(load_vector(sums + i), _mm256_mullo_epi32(samples, weights)));
    }
}

AVX2 void add(uint32_t *sums, const uint8_t *in, int count, int channels, uint32_t weight)
{
    const int whole = count - count % VECTOR_SAMPLES;
    WITH_CHANNELS(channels, add_vectors, sums, in, whole, weight);
    plain_averager.add(sums + whole, in + whole, count - whole, channels, weight);
}

AVX2_INLINE void store_vectors(int channels, const uint32_t *sums, uint32_t total_weight, int count,
                               uint8_t *out)
{
    const __m256i totals = _mm256_set1_epi32((int32_t)total_weight);
    for (int i = 0; i < count; i += VECTOR_SAMPLES) {
        __m256i vector = load_vector(sums + i);
        store_pixels(1, out + i,
                     has_alpha(channels) ? unpremultiply(channels, vector, totals)
                                         : divide_rounding(vector, totals));
    }
}

AVX2 void store(const uint32_t *sums, uint32_t total_weight, int count, int channels, uint8_t *out)
{
    const int whole = count - count % VECTOR_SAMPLES;
    WITH_CHANNELS(channels, store_vectors, sums, total_weight, whole, out);
    plain_averager.store(sums + whole, total_weight, count - whole, channels, out + whole);
}

const Averager avx2_averager = {add, store};

#endif
