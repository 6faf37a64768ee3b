/* A warp copies a stretch of coded bytes, with a zero after each FF. */
#pragma once

#include "codec/jpeg/markers.h"
#include "encode_work.cuh"
#include "ops/words.cuh"
#include "scan.cuh"

/* A chained scan takes longer for each thread block in it, so each has several stretches. */
constexpr uint32_t STUFF_WARPS = 8, STUFF_THREADS = STUFF_WARPS * WARP;

/* A slot's bits, after the few that the tile before could not make a byte of. */
struct TileBytes {
    const uint32_t *slot;
    uint32_t carried, carried_count;
    uint32_t count;
};

/* Up to four of a tile's bytes, from the top of the word down, and then zeros. */
struct Piece {
    uint32_t word, count;
};

DEVICE Piece piece_at(const TileBytes &bytes, uint32_t index)
{
    if (WORD_BYTES * index >= bytes.count)
        return {};
    uint32_t before = index ? __ldg(bytes.slot + index - 1) : bytes.carried;
    uint32_t word = __funnelshift_r(__ldg(bytes.slot + index), before, bytes.carried_count);
    uint32_t count = min(bytes.count - WORD_BYTES * index, uint32_t{WORD_BYTES});
    return {word & UINT32_MAX << 8 * (WORD_BYTES - count), count};
}

DEVICE uint32_t stuffed_size(Piece piece)
{
    return piece.count + __popc(mark_full_bytes(piece.word));
}

/* This lane's share of the tile's size. */
DEVICE uint32_t measure(const TileBytes &bytes)
{
    uint32_t size = 0;
#pragma unroll 4
    for (uint32_t index = threadIdx.x % WARP; WORD_BYTES * index < bytes.count; index += WARP)
        size += stuffed_size(piece_at(bytes, index));
    return size;
}

DEVICE void write_stuffed(const TileBytes &bytes, uint8_t *to)
{
    for (uint32_t first = 0; WORD_BYTES * first < bytes.count; first += WARP) {
        Piece piece = piece_at(bytes, first + threadIdx.x % WARP);
        uint32_t size = stuffed_size(piece), through_me = warp_scan(size);
        uint8_t *out = to + (through_me - size);
#pragma unroll
        for (uint32_t i = 0; i < WORD_BYTES; i++) {
            auto byte = static_cast<uint8_t>(piece.word >> 8 * (WORD_BYTES - 1 - i));
            if (i < piece.count)
                *out++ = byte;
            if (byte == 0xff)
                *out++ = 0;
        }
        to += __shfl_sync(WHOLE_WARP, through_me, WARP - 1);
    }
}

/* Where a warp's values begin and end, in a chain of thread blocks. */
DEVICE CodedSpan place_warp(Link *links, uint32_t index, uint32_t value)
{
    Scanned<uint32_t> in_block = block_scan<STUFF_THREADS>(value);
    Link before = chained_scan(links, index, in_block.total);
    return {before + __shfl_sync(WHOLE_WARP, in_block.before, 0),
            before + __shfl_sync(WHOLE_WARP, in_block.before + value, WARP - 1)};
}

/* Writes the last two bytes before `end`. */
DEVICE void end_file(uint8_t *end)
{
    end[-2] = 0xff;
    end[-1] = MARKER_EOI;
}
