/* Lookup tables that turn the next bits of a scan into a step of the decoder. */
#pragma once

#include "codec/jpeg/dct.h"
#include "codec/jpeg/jpeg_scan.h"
#include "device.cuh"
#include "recorder.cuh"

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

DEVICE bool is_end_of_band(uint32_t step)
{
    return step_advance(step) == BLOCK_SIZE;
}

/* How many blocks of a progressive scan an end of band ends. */
DEVICE uint32_t step_run(uint32_t step, uint32_t window)
{
    uint32_t least = 1U << step_value_bits(step);
    return least | (__funnelshift_l(window, 0, step) & (least - 1));
}

struct HuffmanCode {
    uint8_t counts[MAX_CODE_BITS], symbols[256];
    bool is_ac;
    bool has_runs;          /* an end of band is followed by a count of blocks */
    uint8_t max_value_bits; /* an AC symbol with more counts as a bad code */
};

DEVICE uint32_t step_of_symbol(const HuffmanCode *code, uint32_t length, uint32_t symbol)
{
    uint32_t size = symbol & 15, zeros = symbol >> 4;
    if (size > code->max_value_bits)
        return BAD_AC_STEP;
    if (!code->is_ac || size || symbol == SIXTEEN_ZEROS)
        return make_step(length + size, size, zeros + 1);
    uint32_t run_bits = code->has_runs ? zeros : 0;
    return make_step(length + run_bits, run_bits, BLOCK_SIZE);
}

/* The step for the symbol at the top of `window`, or 0 if its code is longer than `known_bits`. */
DEVICE uint32_t search_step(const HuffmanCode *code, uint32_t window, int known_bits)
{
    uint32_t first_code = 0, first_symbol = 0;
#pragma unroll 1
    for (int length = 1; length <= known_bits; length++) {
        uint32_t count = code->counts[length - 1];
        uint32_t rank = (window >> (32 - length)) - first_code;
        if (rank < count)
            return step_of_symbol(code, length, code->symbols[first_symbol + rank]);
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

DEVICE uint32_t listed_step(const Steps *table, uint32_t window)
{
    int quick = static_cast<int>(window >> (32 - QUICK_BITS));
    int high = static_cast<int>(window >> MAX_CODE_BITS) - FIRST_HIGH_PATTERN + QUICK_ENTRIES;
    return table->steps[max(quick, high)];
}

/* `find_code` is only called for the few codes that the table leaves out. */
template <class CodeFinder>
DEVICE uint32_t next_step(const Steps *table, uint32_t window, CodeFinder find_code)
{
    uint32_t step = listed_step(table, window);
    return step ? step : search_step(find_code(), window, MAX_CODE_BITS);
}

/* A sequential scan's four codes, and their tables, in this order. */
enum { LUMA_DC, CHROMA_DC, LUMA_AC, CHROMA_AC, CODES_IN_SCAN };

struct SequentialTables {
    Steps one[CODES_IN_SCAN];
    /* All the symbols whose codes end within QUICK_BITS, without their values. */
    Steps several[CODES_IN_SCAN];
};

/* On the card. A sequential scan's tables are SequentialTables. A progressive scan has a code and a
 * table for each of its components. */
struct Huffman {
    const HuffmanCode *codes;
    const Steps *tables;
};

/* Records the building of tables, which sequential scans with the same codes share. Both of these
 * return false if there is no room. */
bool huffman_record(Recorder *recorder, const JpegScan *const *scans, int count, Huffman *results);
/* `results` gets one for each progressive scan of each file. */
bool huffman_record_progressive(Recorder *recorder, const JpegScan *const *files, int count,
                                Huffman *results);

HuffmanSpec sequential_spec(const JpegScan *scan, int which);
bool same_spec(HuffmanSpec a, HuffmanSpec b);

struct Codeword {
    uint32_t bits;
    int length; /* 0: the symbol has no code */
};

/* Fills in the symbols that have a code, of 256. */
void list_codewords(HuffmanSpec spec, Codeword *codewords);
