/* Reads the header of a block with Huffman codes, and builds them (RFC 1951, 3.2.5 to 3.2.7). Every
 * thread of the block calls these, and gets the same answer. */
#pragma once

#include "codec/png/block_code.h"
#include "png_decoder/code.cuh"

constexpr uint32_t DISTANCE_SYMBOLS = 30;
/* The fixed codes each have two more symbols, which no stream may use. */
constexpr uint32_t FIXED_SYMBOLS = SYMBOL_COUNT + 2, FIXED_DISTANCES = DISTANCE_SYMBOLS + 2;

struct BlockCodes {
    HuffmanTable<FIXED_SYMBOLS, 11, 512> literals; /* and the matches' lengths */
    HuffmanTable<FIXED_DISTANCES, 8, 128> distances;
    HuffmanTable<HEADER_SYMBOLS, MAX_HEADER_CODE_LENGTH, 0> header;
    uint8_t lengths[FIXED_SYMBOLS + FIXED_DISTANCES], header_lengths[HEADER_SYMBOLS];
    uint32_t header_end;
};

/* Where a header that is not sound ends. */
constexpr uint32_t NOWHERE = UINT32_MAX;

/* Lengths and distances are coded like floating-point numbers, with this many bits after the first.
 */
template <uint32_t FRACTION_BITS>
DEVICE Entry floating_entry(Meaning meaning, uint32_t least, uint32_t index)
{
    uint32_t extra_bits = max(index >> FRACTION_BITS, 1U) - 1;
    return make_entry(meaning, least + ((index - (extra_bits << FRACTION_BITS)) << extra_bits),
                      extra_bits);
}

DEVICE Entry literal_entry(uint32_t symbol)
{
    if (symbol <= END_OF_BLOCK)
        return make_entry(symbol == END_OF_BLOCK ? MEANS_END : MEANS_VALUE, symbol);
    if (symbol >= SYMBOL_COUNT - 1)
        return make_entry(symbol < SYMBOL_COUNT ? MEANS_COPY : MEANS_DAMAGE, MAX_MATCH);
    return floating_entry<2>(MEANS_COPY, MIN_MATCH, symbol - FIRST_LENGTH_SYMBOL);
}

DEVICE Entry distance_entry(uint32_t symbol)
{
    return symbol < DISTANCE_SYMBOLS ? floating_entry<1>(MEANS_VALUE, 1, symbol)
                                     : make_entry(MEANS_DAMAGE);
}

DEVICE Entry header_entry(uint32_t symbol)
{
    if (symbol < REPEAT_LENGTH)
        return make_entry(MEANS_VALUE, symbol);
    if (symbol == REPEAT_LENGTH)
        return make_entry(MEANS_COPY, 3, 2);
    return symbol == REPEAT_ZERO ? make_entry(MEANS_ZEROS, 3, 3) : make_entry(MEANS_ZEROS, 11, 7);
}

/* False: a code is not sound. */
DEVICE bool build_codes(BlockCodes &codes, uint32_t literals, uint32_t distances)
{
    codes.literals.build(codes.lengths, literals, literal_entry(threadIdx.x));
    codes.distances.build(codes.lengths + literals, distances, distance_entry(threadIdx.x));
    __syncthreads();
    return codes.literals.is_complete() &&
           (codes.distances.is_complete() || codes.distances.is_trivial());
}

DEVICE void build_fixed_codes(BlockCodes &codes)
{
    const uint32_t me = threadIdx.x;
    if (me < FIXED_SYMBOLS)
        codes.lengths[me] = me < 144 || me >= 280 ? 8 : me < END_OF_BLOCK ? 9 : 7;
    else if (me < COUNT(codes.lengths))
        codes.lengths[me] = 5;
    build_codes(codes, FIXED_SYMBOLS, FIXED_DISTANCES);
}

/* One thread reads the codes' lengths, which start as 0, and returns where they end. */
DEVICE uint32_t read_lengths(BlockCodes &codes, const uint32_t *stream, uint32_t position,
                             uint32_t count)
{
    for (uint32_t at = 0, previous = 0; at < count;) {
        CodedSymbol symbol = codes.header.read(stream, position);
        Meaning meaning = symbol.meaning();
        uint32_t value = symbol.value();
        if (meaning == MEANS_VALUE) {
            codes.lengths[at++] = previous = value;
        } else if (at + value > count || (meaning == MEANS_COPY && at == 0)) {
            return NOWHERE;
        } else if (meaning == MEANS_COPY) {
            for (; value > 0; value--)
                codes.lengths[at++] = previous;
        } else {
            at += value;
            previous = 0;
        }
    }
    return position;
}

/* The symbol whose length is listed at `place`: 16, 17, 18, 0, and then from 8 outwards. */
DEVICE uint32_t header_symbol_at(uint32_t place)
{
    if (place < 4)
        return (REPEAT_LENGTH + place) % HEADER_SYMBOLS;
    return place % 2 ? 9 - place / 2 : 6 + place / 2;
}

/* `position` is after the block's type. Returns that of its first symbol, or NOWHERE. */
DEVICE uint32_t read_dynamic_codes(BlockCodes &codes, const uint32_t *stream, uint32_t position)
{
    constexpr uint32_t COUNTS_BITS = 14, LENGTH_BITS = 3;
    const uint32_t me = threadIdx.x, counts = deflate_bits_at(stream, position);
    uint32_t literals = FIRST_LENGTH_SYMBOL + (counts & 31), distances = 1 + (counts >> 5 & 31);
    uint32_t listed = 4 + (counts >> 10 & 15);
    position += COUNTS_BITS;
    if (me < HEADER_SYMBOLS)
        codes.header_lengths[header_symbol_at(me)] =
            me < listed
                ? low_bits(deflate_bits_at(stream, position + LENGTH_BITS * me), LENGTH_BITS)
                : 0;
    if (me < COUNT(codes.lengths))
        codes.lengths[me] = 0;
    codes.header.build(codes.header_lengths, HEADER_SYMBOLS, header_entry(me));
    __syncthreads();
    if (!codes.header.is_complete() || literals > SYMBOL_COUNT || distances > DISTANCE_SYMBOLS)
        return NOWHERE;
    if (me == 0)
        codes.header_end =
            read_lengths(codes, stream, position + LENGTH_BITS * listed, literals + distances);
    return build_codes(codes, literals, distances) ? codes.header_end : NOWHERE;
}
