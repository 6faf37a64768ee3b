/* How the quick coder parses its data, on the CPU and on the GPU alike. A run of bytes that each
 * equal the byte before becomes matches at distance 1, and every other byte is a literal. Nothing
 * depends on earlier choices, so any part of the data can be parsed by itself. */
#pragma once

#include "core/base.h"

enum {
    PIECE_SIZE = 64, /* the bytes that one Mask describes */
    TILE_PIECES = 256,
    TILE_SIZE = TILE_PIECES * PIECE_SIZE, /* a run ends where its tile does */
};

/* From RFC 1951. The symbols are 256 bytes, the end of a block, and 29 lengths of match. */
enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    SYMBOL_COUNT = 286,
    MIN_MATCH = 3,
    MAX_MATCH = 258,
};

/* Shorter runs cost no more as literals. It is a power of two. */
enum { MIN_RUN = 16 };

/* A bit for each byte of a piece, the first byte's lowest. */
typedef uint64_t Mask;

/* In these two the value is not 0. */
PORTABLE int lowest_bit(Mask mask)
{
#ifdef __CUDA_ARCH__
    return __ffsll(static_cast<long long>(mask)) - 1;
#else
    return __builtin_ctzll(mask);
#endif
}

PORTABLE int highest_bit(uint32_t value)
{
#ifdef __CUDA_ARCH__
    return 31 - __clz(static_cast<int>(value));
#else
    return 31 - __builtin_clz(value);
#endif
}

/* The bytes of a piece that lie within data of `size` bytes. */
PORTABLE Mask bytes_present(int piece, int size)
{
    int count = clamp_int(size - piece * PIECE_SIZE, 0, PIECE_SIZE);
    return count == PIECE_SIZE ? ~(Mask)0 : ((Mask)1 << count) - 1;
}

/* Runs are found in two steps. `repeats` marks the bytes that equal the byte before, which a tile's
 * first byte never does. The first step keeps those that begin MIN_RUN repeats in a row, and the
 * second spreads each of them over that many bytes. */
PORTABLE Mask find_run_seeds(Mask repeats, Mask repeats_after)
{
    for (int shift = 1; shift < MIN_RUN; shift *= 2) {
        repeats &= repeats >> shift | repeats_after << (PIECE_SIZE - shift);
        repeats_after &= repeats_after >> shift;
    }
    return repeats;
}

PORTABLE Mask spread_run_seeds(Mask seeds_before, Mask seeds)
{
    for (int shift = 1; shift < MIN_RUN; shift *= 2) {
        seeds |= seeds << shift | seeds_before >> (PIECE_SIZE - shift);
        seeds_before |= seeds_before << shift;
    }
    return seeds;
}

/* In these two, `runs` marks the bytes of a tile that lie in runs, and ends with an empty mask. */
PORTABLE Mask run_starts(const Mask *runs, int piece)
{
    Mask carried = piece ? runs[piece - 1] >> (PIECE_SIZE - 1) : 0;
    return runs[piece] & ~(runs[piece] << 1 | carried);
}

PORTABLE int run_length(const Mask *runs, int start)
{
    int piece = (int)((unsigned)start / PIECE_SIZE);
    Mask literals = ~runs[piece] & ~(Mask)0 << (unsigned)start % PIECE_SIZE;
    while (!literals)
        literals = ~runs[++piece];
    return piece * PIECE_SIZE + lowest_bit(literals) - start;
}

/* A match's symbol is followed by its extra bits, and by a 0 that stands for distance 1. */
typedef struct {
    int symbol;
    int tail_length;
    uint32_t tail;
} Match;

/* Takes from a run the longest match that leaves nothing, or enough for another. */
PORTABLE Match take_match(int *left)
{
    int length = min_int(*left, MAX_MATCH);
    if (*left > length && *left - length < MIN_MATCH)
        length -= MIN_MATCH;
    *left -= length;
    /* Lengths are coded like floating-point numbers, with three significant bits. */
    uint32_t value = (uint32_t)(length - MIN_MATCH);
    int extra = max_int(highest_bit(value | 1) - 2, 0);
    Match longest = {SYMBOL_COUNT - 1, 1, 0};
    Match match = {FIRST_LENGTH_SYMBOL + 4 * extra + (int)(value >> extra), extra + 1,
                   value & ((1U << extra) - 1)};
    return length == MAX_MATCH ? longest : match;
}

/* The `tail_length` of any match with this symbol, and 0 for other symbols. */
PORTABLE int tail_length_of(int symbol)
{
    if (symbol < FIRST_LENGTH_SYMBOL)
        return 0;
    return symbol == SYMBOL_COUNT - 1 ? 1 : max_int((symbol - FIRST_LENGTH_SYMBOL) / 4, 1);
}
