#include "codec/png/tile.h"

#include "codec/png/vector.h"

/* For a whole piece with a byte before it. */
ALWAYS_INLINE Mask find_repeats(const uint8_t *piece)
{
    Mask repeats = 0;
    UNROLLED
    for (int at = 0; at < PIECE_SIZE; at += LANES)
        repeats |= (Mask)vector_equal_bits(vector_load(piece + at), vector_load(piece + at - 1))
                   << at;
    return repeats;
}

static Mask find_repeats_at_edge(const ParsedTile *tile, int piece)
{
    int at = piece * PIECE_SIZE;
    if (at >= tile->size)
        return 0;
    uint8_t copy[1 + PIECE_SIZE] = {at ? tile->data[at - 1] : (uint8_t)~tile->data[0]};
    memcpy(copy + 1, tile->data + at, (size_t)min_int(tile->size - at, PIECE_SIZE));
    return find_repeats(copy + 1) & bytes_present(piece, tile->size);
}

/* Any run covers a whole byte of the masks, and few pieces of a photograph have one. */
static bool has_full_byte(Mask mask)
{
    const Mask low_bits = 0x0101010101010101;
    return (~mask - low_bits) & mask & low_bits << 7;
}

void tile_parse(Bytes data, ParsedTile *tile)
{
    tile->data = data.data;
    tile->size = (int)data.size;
    int whole = tile->size / PIECE_SIZE, count = ceil_div(tile->size, PIECE_SIZE);
    Mask repeats = find_repeats_at_edge(tile, 0), seeds_before = 0;
    for (int piece = 0; piece < count; piece++) {
        Mask after = piece + 1 < whole ? find_repeats(data.data + (size_t)(piece + 1) * PIECE_SIZE)
                                       : find_repeats_at_edge(tile, piece + 1);
        Mask seeds = has_full_byte(repeats) || (uint8_t)after == UINT8_MAX
                         ? find_run_seeds(repeats, after)
                         : 0;
        tile->runs[piece] = seeds | seeds_before ? spread_run_seeds(seeds_before, seeds) : 0;
        repeats = after;
        seeds_before = seeds;
    }
    tile->runs[count] = 0;
}

void tile_count_piece(const ParsedTile *tile, int piece, SymbolCounts *counts)
{
    int first = piece * PIECE_SIZE;
    const uint8_t *bytes = tile->data + first;
    Mask literals = ~tile->runs[piece] & bytes_present(piece, tile->size);
    if (!~literals) {
        UNROLLED
        for (int i = 0; i < PIECE_SIZE; i++)
            counts->sets[i % 2][bytes[i]]++;
        return;
    }
    for (int set = 0; literals; literals &= literals - 1, set ^= 1)
        counts->sets[set][bytes[lowest_bit(literals)]]++;
    for (Mask starts = run_starts(tile->runs, piece); starts; starts &= starts - 1)
        for (int left = run_length(tile->runs, first + lowest_bit(starts)); left;)
            counts->sets[0][take_match(&left).symbol]++;
}
