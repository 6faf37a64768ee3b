/* What a scan says, before it has Huffman codes: a list of symbols, each followed by extra bits.
 *
 * A symbol's index names its table, its value and the number of those bits. The low byte is two
 * nibbles, as in JPEG's AC symbols: the zeros skipped, and the size of the value. Sizes end at 10,
 * which leaves room for the other kinds. */
#pragma once

#include "core/base.h"
#include "core/bmi2.h"

enum {
    LONGEST_ZERO_RUN = 15,
    INDEX_EOB = 0x00,     /* with the length of a run of blocks in the high nibble, as a size */
    INDEX_ZRL = 0xf0,     /* 16 zeros */
    INDEX_RAW = 0x0e,     /* no symbol, and as many extra bits as the high nibble says */
    INDEX_DC = 0x0f,      /* with the size in the high nibble */
    INDEX_CHROMA = 0x100, /* in a scan of all components, the second pair of tables */
    INDEX_COUNT = 0x200,
};

static inline int symbol_index(int high, int low)
{
    return high << 4 | low;
}

static inline int index_high(int index)
{
    return index >> 4 & 15;
}

static inline int index_low(int index)
{
    return index & 15;
}

static inline int index_extra_length(int index)
{
    int low = index_low(index);
    if (low != INDEX_EOB && low < INDEX_RAW)
        return low;
    return (index & 0xff) == INDEX_ZRL ? 0 : index_high(index);
}

/* How many bits a magnitude takes. */
ALWAYS_INLINE int magnitude_size(unsigned magnitude)
{
    return 31 - __builtin_clz(magnitude * 2 + 1);
}

/* The extra bits of a value: its magnitude, inverted if it is negative. */
ALWAYS_INLINE unsigned value_bits(unsigned magnitude, int size, bool is_negative)
{
    return magnitude ^ (((1U << size) - 1) & -(unsigned)is_negative);
}

enum {
    LIST_BLOCKS = 48,
    LIST_SLACK = 32, /* for vector code */
    LIST_ROOM = LIST_BLOCKS * 64 + LIST_SLACK,
};

/* The symbols of up to LIST_BLOCKS blocks of a sequential scan. */
typedef struct {
    uint16_t indexes[LIST_ROOM], extras[LIST_ROOM];
    int count;
} SymbolList;
