/* Huffman codes as deflate wants them: canonical, of limited length, and with the bits reversed. */
#pragma once

#include "core/base.h"

/* 256 bytes, the end of a block, and 29 lengths of match. */
enum { SYMBOL_COUNT = 286 };

/* One less than deflate allows, so that four codes and a part of a byte fit in 64 bits. */
enum { MAX_CODE_LENGTH = 14 };

typedef struct {
    uint32_t bits[SYMBOL_COUNT];
    uint8_t lengths[SYMBOL_COUNT];
} PrefixCode;

/* Every symbol gets a code, also one that was not counted. The counts' sum is below 2^22. */
void prefix_code_build(const uint32_t counts[SYMBOL_COUNT], PrefixCode *code);

/* Deflate packs bits from the lowest, but a code from its highest. */
uint32_t reverse_bits(uint32_t bits, int count);
