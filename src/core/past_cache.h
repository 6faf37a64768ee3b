/* Copies into memory that is not in the cache, and that this processor will not read soon. An
 * ordinary store first fetches the line that it is about to overwrite. */
#pragma once

#include <string.h>

#include "core/base.h"

#ifdef __x86_64__
#include "core/avx2.h"

static inline bool can_copy_past_cache(void)
{
    return __builtin_cpu_supports("avx2");
}

/* `to` is aligned to VECTOR_BYTES. */
AVX2 inline void copy_past_cache(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t done = 0;
    for (; size - done >= VECTOR_BYTES; done += VECTOR_BYTES)
        _mm256_stream_si256((__m256i *)(to + done), load_vector(from + done));
    memcpy(to + done, from + done, size - done);
    _mm_sfence();
}
#else
static inline bool can_copy_past_cache(void)
{
    return false;
}

static inline void copy_past_cache(uint8_t *to, const uint8_t *from, size_t size)
{
    memcpy(to, from, size);
}
#endif
