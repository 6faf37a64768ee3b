/* Huffman-codes a block's coefficients in one thread. The templates also take a writer that only
 * counts symbols, whose tables hold counts where a BitWriter's hold codes. */
#pragma once

#include "jpeg/huffman.cuh"

constexpr int LENGTH_BITS = 5;

/* The 1 bits that pad a scan's last byte. Those that spill into the next are dropped later. */
constexpr int FILL_BITS = 7;

/* A symbol's codeword, room for its value, and LENGTH_BITS with the length of those two. */
PORTABLE uint32_t make_code(uint32_t symbol, uint32_t codeword, uint32_t length)
{
    uint32_t value_bits = symbol % 16;
    return codeword << value_bits << LENGTH_BITS | (length + value_bits);
}

/* A bit for each AC coefficient that is not 0, in zigzag order from the top bit down. */
struct NonzeroMask {
    uint32_t halves[2];
};

/* Visits the coefficients in order, with each one's place in the zigzag and its bit in the mask. */
template <class Visit>
DEVICE void for_each_coefficient(NonzeroMask nonzero, Visit visit)
{
#pragma unroll
    for (int half = 0; half < 2; half++) {
        for (uint32_t left = nonzero.halves[half]; left;) {
            int bit = 31 - __clz(static_cast<int>(left));
            visit(32 * half + 31 - bit, uint64_t{1U << bit} << (32 - 32 * half));
            left ^= 1U << bit;
        }
    }
}

/* Appends bits to an array of words, most significant first. */
struct BitWriter {
    uint32_t *words;
    uint32_t count;
    uint32_t latest; /* the last 32 */
};

/* Up to 31 bits. */
DEVICE void put_bits(BitWriter &writer, uint32_t bits, uint32_t length)
{
    uint64_t joined = uint64_t{writer.latest} << length | bits;
    uint32_t before = writer.count;
    writer.count += length;
    writer.latest = static_cast<uint32_t>(joined);
    if ((before ^ writer.count) & 32)
        writer.words[before / 32] = static_cast<uint32_t>(joined >> writer.count % 32);
}

/* Writes the last word, filled up with zeros. */
DEVICE void flush_bits(const BitWriter &writer)
{
    writer.words[writer.count / 32] = __funnelshift_r(0, writer.latest, writer.count);
}

DEVICE void put_symbol(BitWriter &writer, uint32_t code, uint32_t value_bits = 0)
{
    put_bits(writer, code >> LENGTH_BITS | value_bits, code % (1 << LENGTH_BITS));
}

/* `codes` is indexed by the value's number of bits. */
template <class Writer, class Code>
DEVICE void put_value(Writer &writer, Code *codes, int value)
{
    uint32_t size = 32 - __clz(abs(value));
    put_symbol(writer, codes[size], (value < 0 ? value - 1 : value) & ((1U << size) - 1));
}

/* Puts each AC value with the zeros before it, counted from coefficient `first`. `value_at` is
 * called for each in turn. Returns the place of the last. */
template <class Writer, class Code, class ValueAt>
DEVICE int put_coefficients(Writer &writer, Code *codes, NonzeroMask nonzero, int first,
                            ValueAt value_at)
{
    int previous = first - 1;
    for_each_coefficient(nonzero, [&](int zigzag, uint64_t /*bit*/) {
        int zeros = zigzag - previous - 1;
#pragma unroll 1
        for (; zeros >= 16; zeros -= 16)
            put_symbol(writer, codes[SIXTEEN_ZEROS]);
        put_value(writer, codes + 16 * zeros, value_at(zigzag));
        previous = zigzag;
    });
    return previous;
}

/* A block of a sequential scan. */
template <class Writer, class Code, class ValueAt>
DEVICE void put_block(Writer &writer, Code *dc_codes, Code *ac_codes, int dc_difference,
                      NonzeroMask nonzero, ValueAt value_at)
{
    put_value(writer, dc_codes, dc_difference);
    if (put_coefficients(writer, ac_codes, nonzero, 1, value_at) != BLOCK_SIZE - 1)
        put_symbol(writer, ac_codes[END_OF_BLOCK]);
}

/* Blocks meet within words, so they OR their bits into a slot that was cleared. */
DEVICE void place_bits(uint32_t *slot, uint32_t start, const uint32_t *words, uint32_t count)
{
    uint32_t previous = 0;
    for (uint32_t i = 0; 32 * i < start % 32 + count; i++) {
        uint32_t word = 32 * i < count ? words[i] : 0;
        atomicOr(slot + start / 32 + i, __funnelshift_r(word, previous, start));
        previous = word;
    }
}
