/* An Averager takes weighted means of `count` samples at a time, with alpha by the averaged rule of
 * op.h. The filters call it through pointers, so that each instruction set can bring its own. */
#pragma once

#include "core/base.h"

typedef struct Averager {
    /* Adds weight * colour * alpha and weight * alpha; without alpha, weight * colour. */
    void (*add)(uint32_t *sums, const uint8_t *in, int count, int channels, uint32_t weight);
    /* Turns such sums into pixels. The weights total 65536 at most. */
    void (*store)(const uint32_t *sums, uint32_t total_weight, int count, int channels,
                  uint8_t *out);
} Averager;

extern const Averager plain_averager;
