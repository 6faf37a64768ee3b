/* Reads the headers of HEVC and AV1, highest bit first. */
#pragma once

#include "core/base.h"

/* Past the end it gives zeros. */
typedef struct {
    Bytes bytes;
    size_t position;
} Bits;

static inline unsigned read_bits(Bits *bits, int count)
{
    unsigned value = 0;
    for (; count > 0; count--, bits->position++) {
        size_t at = bits->position / 8;
        unsigned byte = at < bits->bytes.size ? bits->bytes.data[at] : 0;
        value = value << 1 | (byte >> (7 - bits->position % 8) & 1);
    }
    return value;
}
