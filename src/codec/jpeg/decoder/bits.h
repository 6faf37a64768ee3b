/* Reads bits from data that has no stuffing, first bit highest. The reader lives in registers. */
#pragma once

#include "core/bmi2.h"
#include "core/byte_order.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { WORD_BITS = 64, REFILLED_BITS = 56 };

typedef struct {
    uint64_t bits;
    unsigned count;      /* of the highest bits, which are known */
    const uint8_t *next; /* the byte after those; eight may be read from here on */
} BitReader;

/* Leaves at least REFILLED_BITS, without a branch. */
ALWAYS_INLINE void bits_refill(BitReader *reader)
{
    reader->bits |= load_be64(reader->next) >> reader->count;
    reader->next += (~reader->count >> 3) & 7;
    reader->count |= REFILLED_BITS;
}

ALWAYS_INLINE void bits_skip(BitReader *reader, unsigned count)
{
    reader->bits <<= count;
    reader->count -= count;
}

/* The count may be 0. */
ALWAYS_INLINE uint64_t bits_take(BitReader *reader, unsigned count)
{
    uint64_t taken = reader->bits >> 1 >> (WORD_BITS - 1 - count);
    bits_skip(reader, count);
    return taken;
}

/* Puts the low bits of `bits` in the places of the ones of `mask`. */
ALWAYS_INLINE WITH_BMI2 uint64_t bits_deposit(uint64_t bits, uint64_t mask)
{
#ifdef __x86_64__
    return _pdep_u64(bits, mask);
#else
    uint64_t result = 0;
    for (; mask; mask &= mask - 1, bits >>= 1)
        result |= bits & 1 ? mask & -mask : 0;
    return result;
#endif
}
