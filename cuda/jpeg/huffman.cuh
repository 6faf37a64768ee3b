/* Lookup tables that turn the next bits of a scan into a step of the decoder. */
#pragma once

#include "codec/jpeg/jpeg_scan.h"
#include "device.cuh"
#include "recorder.cuh"

constexpr int BLOCK_SIZE = 64, MAX_CODE_BITS = 16;
constexpr uint32_t END_OF_BLOCK = 0x00, SIXTEEN_ZEROS = 0xf0;

/* A step, in 16 bits: the bits that it consumes (5), how many of those are a value (4), and how far
 * it moves along the block's zigzag (7). 0 is no step. */
DEVICE uint16_t make_step(uint32_t bits, uint32_t value_bits, uint32_t advance)
{
    return static_cast<uint16_t>(bits | value_bits << 5 | advance << 9);
}

DEVICE uint32_t step_bits(uint32_t step)
{
    return step & 31;
}

DEVICE uint32_t step_value_bits(uint32_t step)
{
    return step >> 5 & 15;
}

DEVICE uint32_t step_advance(uint32_t step)
{
    return step >> 9;
}

/* Bits that are no code still give a step, since a guessed state meets them all the time. No valid
 * step is as long as a bad DC code's, or gets as far along a block as a bad AC code's. */
constexpr uint32_t BAD_DC_STEP = 31 | 1 << 9, BAD_AC_STEP = MAX_CODE_BITS | 127 << 9;
constexpr uint32_t ZIGZAG_AFTER_BAD_AC = 128;

/* The signed value that follows a symbol's code in `window`. */
DEVICE int step_value(uint32_t step, uint32_t window)
{
    int range = (1 << step_value_bits(step)) - 1;
    int value = static_cast<int>(__funnelshift_l(window, 0, step)) & range;
    return value > range >> 1 ? value : value - range;
}

struct HuffmanCode {
    uint8_t counts[MAX_CODE_BITS], symbols[256];
    bool is_ac;
};

/* The step for the symbol at the top of `window`, or 0 if its code is longer than `known_bits`. */
DEVICE uint32_t search_step(const HuffmanCode *code, uint32_t window, int known_bits)
{
    uint32_t first_code = 0, first_symbol = 0;
#pragma unroll 1
    for (int length = 1; length <= known_bits; length++) {
        uint32_t count = code->counts[length - 1];
        uint32_t rank = (window >> (32 - length)) - first_code;
        if (rank < count) {
            uint32_t symbol = code->symbols[first_symbol + rank], size = symbol & 15;
            bool ends_block = code->is_ac && size == 0 && symbol != SIXTEEN_ZEROS;
            return make_step(length + size, size, ends_block ? BLOCK_SIZE : (symbol >> 4) + 1);
        }
        first_symbol += count;
        first_code = (first_code + count) * 2;
    }
    if (known_bits < MAX_CODE_BITS)
        return 0;
    return code->is_ac ? BAD_AC_STEP : BAD_DC_STEP;
}

/* Long codes crowd at the top of the code space. So a table is indexed by the first QUICK_BITS,
 * except that each of the highest 16-bit patterns has an entry of its own. */
constexpr int QUICK_BITS = 10, HIGH_PATTERNS = 512;
constexpr int FIRST_HIGH_PATTERN = (1 << MAX_CODE_BITS) - HIGH_PATTERNS;
constexpr int QUICK_ENTRIES = FIRST_HIGH_PATTERN >> (MAX_CODE_BITS - QUICK_BITS);
constexpr int TABLE_ENTRIES = QUICK_ENTRIES + HIGH_PATTERNS;

/* A step is 0 where the next code is too long to tell. */
struct alignas(16) Steps {
    uint16_t steps[TABLE_ENTRIES];
};

/* In a step over several symbols, all but the last move this far together at most. */
constexpr uint32_t MAX_LEADING_ADVANCE = 15;

struct StepTable {
    Steps one;
    Steps several; /* all the symbols whose codes end within QUICK_BITS, without their values */
};

/* `find_code` is only called for the few codes that the table leaves out. */
template <class CodeFinder>
DEVICE uint32_t next_step(const Steps *table, uint32_t window, CodeFinder find_code)
{
    int quick = static_cast<int>(window >> (32 - QUICK_BITS));
    int high = static_cast<int>(window >> MAX_CODE_BITS) - FIRST_HIGH_PATTERN + QUICK_ENTRIES;
    uint32_t step = table->steps[max(quick, high)];
    return step ? step : search_step(find_code(), window, MAX_CODE_BITS);
}

/* A scan's four codes, and their tables, in this order. */
enum { LUMA_DC, LUMA_AC, CHROMA_DC, CHROMA_AC, CODES_IN_SCAN };

struct ScanCodes {
    HuffmanCode codes[CODES_IN_SCAN];
};

struct ScanTables {
    StepTable tables[CODES_IN_SCAN];
};

/* On the card. */
struct Huffman {
    const ScanCodes *codes;
    const ScanTables *tables;
};

/* Records the building of tables, which scans with the same codes share. False: no room. */
bool huffman_record(Recorder *recorder, const JpegScan *const *scans, int count, Huffman *results);

bool same_spec(HuffmanSpec a, HuffmanSpec b);

struct Codeword {
    uint32_t bits;
    int length; /* 0: the symbol has no code */
};

/* Fills in the symbols that have a code, of 256. */
void list_codewords(HuffmanSpec spec, Codeword *codewords);
