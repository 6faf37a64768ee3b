/* A thread block copies a tile of an IDAT chunk's data, and finds the tile's part in the checksum.
 * Tiles are counted back from their chunk's end, so that whole pieces follow every piece. */
#pragma once

#include "png/crc.cuh"
#include "png/tile.cuh"

/* The remainder of this thread's piece, which starts at `start` of the chunk's data. Any bytes
 * before the data's start are left out. */
DEVICE Polynomial piece_remainder(const uint8_t *piece, int start, const Polynomial *of_byte)
{
    constexpr Polynomial AFTER_TYPE = crc_of_type("IDAT");
    Polynomial crc = start <= 0 && start > -PIECE_SIZE ? AFTER_TYPE : 0;
    for (int at = max_int(-start, 0); at < PIECE_SIZE; at++)
        crc = crc >> 8 ^ of_byte[(crc ^ piece[at]) & 0xff];
    return crc;
}

DEVICE Polynomial warp_sum(Polynomial term)
{
    for (int distance = 1; distance < WARP; distance *= 2)
        term ^= __shfl_xor_sync(WHOLE_WARP, term, distance);
    return term;
}

/* `from` and `to` point at the data's first byte, and `start` is negative in its first tile. The
 * block has TILE_PIECES threads. Each warp gets a term, and these add up to the tile's remainder.
 */
DEVICE Polynomial copy_chunk_tile(uint8_t *to, const uint8_t *from, int start,
                                  const CrcShifts *shifts)
{
    __shared__ SharedTile<TILE_PIECES, PADDED_PIECE_SIZE> tile;
    __shared__ Polynomial of_byte[TILE_PIECES];
    auto me = static_cast<int>(threadIdx.x);
    of_byte[me] = crc_add_byte(0, me);
#pragma unroll 8
    for (int at = max_int(-start, 0) + me; at < TILE_SIZE; at += TILE_PIECES)
        to[start + at] = tile.byte(at) = __ldg(from + (start + at));
    __syncthreads();

    Polynomial crc = piece_remainder(&tile.byte(me * PIECE_SIZE), start + me * PIECE_SIZE, of_byte);
    return warp_sum(crc_multiply(crc, shifts->pieces[TILE_PIECES - 1 - me]));
}
