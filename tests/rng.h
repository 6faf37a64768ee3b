/* Seeded draws for the test programs (SplitMix64). */
#pragma once

#include "core/base.h"

typedef struct {
    uint64_t state;
} Rng;

static inline uint32_t draw_bits(Rng *rng)
{
    uint64_t mixed = rng->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((mixed ^ mixed >> 31) >> 32);
}

/* Both ends are included. */
static inline int draw_int(Rng *rng, int low, int high)
{
    uint64_t choices = (uint64_t)((int64_t)high - low + 1);
    return (int)(low + (int64_t)(draw_bits(rng) * choices >> 32));
}

static inline bool draw_one_in(Rng *rng, int chances)
{
    return draw_int(rng, 1, chances) == 1;
}

#define DRAW_FROM(rng, choices) ((choices)[draw_int(rng, 0, (int)COUNT(choices) - 1)])
