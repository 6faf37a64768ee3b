/* Transforms, quantises and Huffman-codes one block of samples in one thread. */
#pragma once

#include "jpeg/sample.cuh"

/* A bit for each AC coefficient that is not 0, in zigzag order from the top bit down. */
struct NonzeroMask {
    uint32_t halves[2];
};

/* Halves round away from zero, since the reciprocal is a little too large. It is not enough to move
 * any other quotient of a value below 2^21, and ours have 15 bits. */
DEVICE int16_t quantise(int value, int32_t reciprocal)
{
    return static_cast<int16_t>((int64_t{value} * reciprocal + (int64_t{1} << 31)) >> 32);
}

/* Replaces the block's samples by its quantised coefficients. Going column by column from the bytes
 * takes half the registers that a whole block of values would. */
DEVICE NonzeroMask transform_block(SharedBlock &block, const CodingTables &tables)
{
    uint32_t samples[COUNT(block.samples)];
#pragma unroll
    for (size_t i = 0; i < COUNT(samples); i++)
        samples[i] = block.samples[i];

    NonzeroMask nonzero = {};
#pragma unroll
    for (int column = 0; column < BLOCK_SIDE; column++) {
        int across[BLOCK_SIDE], values[BLOCK_SIDE];
#pragma unroll
        for (int row = 0; row < BLOCK_SIDE; row++)
            across[row] = forward_row(samples + 2 * row, column);
        forward_column(across, values);
        /* JPEG subtracts mid-gray from each sample first, which changes only the DC coefficient. */
        if (column == 0)
            values[0] -= BLOCK_SIZE * MID_GRAY;
#pragma unroll
        for (int row = 0; row < BLOCK_SIDE; row++) {
            int zigzag = zigzag_index(row, column);
            int16_t value = quantise(values[row], tables.reciprocals[column][row]);
            block.coefficients[zigzag] = value;
            if (value && zigzag)
                nonzero.halves[zigzag / 32] |= 1U << (31 - zigzag % 32);
        }
    }
    return nonzero;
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
DEVICE void put_value(BitWriter &writer, const uint32_t *codes, int value)
{
    uint32_t size = 32 - __clz(abs(value));
    put_symbol(writer, codes[size], (value < 0 ? value - 1 : value) & ((1U << size) - 1));
}

DEVICE void put_block(BitWriter &writer, const SharedBlock &block, NonzeroMask nonzero,
                      int dc_difference, const CodingTables &tables)
{
    put_value(writer, tables.dc, dc_difference);
    int previous = 0;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        for (uint32_t left = nonzero.halves[half]; left;) {
            int bit = 31 - __clz(static_cast<int>(left)), zigzag = 32 * half + 31 - bit;
            int zeros = zigzag - previous - 1;
#pragma unroll 1
            for (; zeros >= 16; zeros -= 16)
                put_symbol(writer, tables.ac[SIXTEEN_ZEROS]);
            put_value(writer, tables.ac + 16 * zeros, block.coefficients[zigzag]);
            left ^= 1U << bit;
            previous = zigzag;
        }
    }
    if (previous != BLOCK_SIZE - 1)
        put_symbol(writer, tables.ac[END_OF_BLOCK]);
}
