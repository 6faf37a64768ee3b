/* Copies into memory that is not in the cache, and that this processor will not read soon. An
 * ordinary store first fetches the line that it is about to overwrite. */
#pragma once

#include <string.h>

#include "core/base.h"

#ifdef __x86_64__
#include <emmintrin.h>

enum { CAN_COPY_PAST_CACHE = true };

/* `to` is aligned to 16 bytes. */
static inline void copy_past_cache(uint8_t *to, const uint8_t *from, size_t size)
{
    size_t done = 0;
    for (; size - done >= sizeof(__m128i); done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
    memcpy(to + done, from + done, size - done);
    _mm_sfence();
}
#else
enum { CAN_COPY_PAST_CACHE = false };

static inline void copy_past_cache(uint8_t *to, const uint8_t *from, size_t size)
{
    memcpy(to, from, size);
}
#endif
