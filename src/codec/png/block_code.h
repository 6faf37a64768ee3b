/* The quick coder's stream, on the CPU and on the GPU alike: zlib's header, then a deflate block
 * with a Huffman code of its own for each BLOCK_TILES tiles, then the Adler-32 checksum. */
#pragma once

#include "codec/png/prefix_code.h"

enum { BLOCK_TILES = 16, DEFLATE_BLOCK_SIZE = BLOCK_TILES * TILE_SIZE };

/* From RFC 1950 and RFC 1951. */
enum {
    ZLIB_HEADER = 0x7801,
    ZLIB_HEADER_SIZE = 2,
    ADLER_SIZE = 4,
    ADLER_MODULUS = 65521,
    DYNAMIC_BLOCK = 2,
    /* A header lists the code's lengths in an alphabet of 19: 16 lengths and three repeats. */
    REPEAT_LENGTH = 16,
    REPEAT_ZERO = 17,
    REPEAT_MANY_ZEROS = 18,
    HEADER_SYMBOLS = 19,
    MAX_HEADER_CODE_LENGTH = 7,
};

/* Only distance 1 is used, but some readers insist on a complete code. */
enum { DISTANCE_CODES = 2, LISTED_LENGTHS = SYMBOL_COUNT + DISTANCE_CODES };

enum {
    HEADER_WORDS = (17 + 3 * HEADER_SYMBOLS + MAX_HEADER_CODE_LENGTH * LISTED_LENGTHS) / 32 + 2
};

/* A block's code is fitted to the literals, and to the runs that start, in each piece whose number
 * is a multiple of this. If that leaves some out, every symbol counts at least once. */
PORTABLE int counting_step(int block_size)
{
    enum { ENOUGH_PIECES = 160, LONGEST_STEP = 17 };
    return clamp_int(block_size / PIECE_SIZE / ENOUGH_PIECES, 1, LONGEST_STEP);
}

PORTABLE uint32_t symbol_weight(int symbol, uint32_t count, int step)
{
    return count ? count : step > 1 || symbol == END_OF_BLOCK;
}

enum { QUICK_GROWTH = 256, QUICK_OVERHEAD = 16 };

/* A longer stream is given up, and libdeflate stores the data instead. */
PORTABLE size_t longest_quick_stream(size_t data_size)
{
    return data_size + data_size / QUICK_GROWTH + QUICK_OVERHEAD;
}

typedef struct {
    PrefixCode code;
    uint32_t header[HEADER_WORDS]; /* from the lowest bit of the first word on */
    int header_length;
} BlockCode;

/* One symbol of the header's alphabet, which stands for `count` of the lengths. */
typedef struct {
    uint8_t symbol, count;
} HeaderEntry;

/* Room to work in, which on the GPU is shared memory. */
typedef struct {
    HuffmanTree tree;
    HeaderEntry entries[LISTED_LENGTHS];
    uint32_t counts[HEADER_SYMBOLS];
    PrefixCode header_code;
} BlockScratch;

PORTABLE int listed_length(const PrefixCode *code, int index)
{
    return index < SYMBOL_COUNT ? code->lengths[index] : 1;
}

PORTABLE HeaderEntry header_entry_at(const PrefixCode *code, int index)
{
    int length = listed_length(code, index), count = 1;
    bool repeats = length && index && listed_length(code, index - 1) == length;
    int most = min_int(length ? 1 + 5 * repeats : 138, LISTED_LENGTHS - index);
    while (count < most && listed_length(code, index + count) == length)
        count++;
    int zeros = count < 11 ? REPEAT_ZERO : REPEAT_MANY_ZEROS;
    HeaderEntry single = {(uint8_t)length, 1};
    HeaderEntry repeat = {(uint8_t)(length ? REPEAT_LENGTH : zeros), (uint8_t)count};
    return count < 3 ? single : repeat;
}

PORTABLE void header_put(BlockCode *block, int bits, int count)
{
    uint32_t *word = &block->header[block->header_length / 32];
    uint64_t shifted = (uint64_t)bits << block->header_length % 32;
    word[0] |= (uint32_t)shifted;
    word[1] = (uint32_t)(shifted >> 32);
    block->header_length += count;
}

PORTABLE void header_put_entry(BlockCode *block, const PrefixCode *code, HeaderEntry entry)
{
    header_put(block, code->bits[entry.symbol], code->lengths[entry.symbol]);
    if (entry.symbol == REPEAT_MANY_ZEROS)
        header_put(block, entry.count - 11, 7);
    else if (entry.symbol >= REPEAT_LENGTH)
        header_put(block, entry.count - 3, entry.symbol == REPEAT_LENGTH ? 2 : 3);
}

/* Lists the code's lengths, fits a code to that list, and gives the number of its entries. */
PORTABLE int header_plan(const PrefixCode *code, BlockScratch *scratch)
{
    int entry_count = 0;
    for (int symbol = 0; symbol < HEADER_SYMBOLS; symbol++)
        scratch->counts[symbol] = 0;
    for (int index = 0; index < LISTED_LENGTHS;) {
        HeaderEntry entry = header_entry_at(code, index);
        scratch->entries[entry_count++] = entry;
        scratch->counts[entry.symbol]++;
        index += entry.count;
    }
    scratch->tree.leaf_count = 0;
    for (int symbol = 0; symbol < HEADER_SYMBOLS; symbol++)
        if (scratch->counts[symbol])
            tree_insert(&scratch->tree, make_leaf(scratch->counts[symbol], symbol));
    prefix_code_build(&scratch->tree, HEADER_SYMBOLS, MAX_HEADER_CODE_LENGTH,
                      &scratch->header_code);
    return entry_count;
}

/* The scratch's tree has a leaf for each symbol that has a weight. */
PORTABLE void block_code_build(BlockScratch *scratch, bool is_last, BlockCode *block)
{
    const uint8_t order[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                           11, 4,  12, 3, 13, 2, 14, 1, 15};
    prefix_code_build(&scratch->tree, SYMBOL_COUNT, MAX_CODE_LENGTH, &block->code);
    int entry_count = header_plan(&block->code, scratch);
    block->header[0] = 0;
    block->header_length = 0;
    header_put(block, is_last, 1);
    header_put(block, DYNAMIC_BLOCK, 2);
    header_put(block, SYMBOL_COUNT - FIRST_LENGTH_SYMBOL, 5);
    header_put(block, DISTANCE_CODES - 1, 5);
    header_put(block, HEADER_SYMBOLS - 4, 4);
    for (int i = 0; i < HEADER_SYMBOLS; i++)
        header_put(block, scratch->header_code.lengths[order[i]], 3);
    for (int i = 0; i < entry_count; i++)
        header_put_entry(block, &scratch->header_code, scratch->entries[i]);
}
