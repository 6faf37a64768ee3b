/* Filters a stretch of a picture into shared memory, and parses it by the rules of runs.h with a
 * thread for each piece. Every thread of the block calls these. */
#pragma once

#include "png/job.cuh"

/* Pieces this far apart start in different banks of shared memory. */
constexpr int PADDED_PIECE_SIZE = PIECE_SIZE + sizeof(uint32_t);

template <int PIECES, int STRIDE>
struct SharedTile {
    uint32_t words[PIECES * STRIDE / sizeof(uint32_t)];
    Mask runs[PIECES + 1], seeds[PIECES];

    __device__ uint8_t &byte(uint32_t at)
    {
        return reinterpret_cast<uint8_t *>(words)[at / PIECE_SIZE * STRIDE + at % PIECE_SIZE];
    }

    __device__ const uint32_t *piece(uint32_t index) const
    {
        return words + index * (STRIDE / sizeof(uint32_t));
    }
};

constexpr int PIECE_WORDS = PIECE_SIZE / sizeof(uint32_t);

/* Byte `at` of a filtered row, whose first is the filter's number. */
DEVICE uint8_t filtered_byte(const Image &rows, RowFilter filter, uint32_t y, uint32_t at)
{
    if (at == 0)
        return filter;
    auto channels = static_cast<uint32_t>(rows.shape.channels);
    const uint8_t *byte = rows.pixels + y * rows.stride + (at - 1);
    bool has_left = at > channels, has_above = y > 0 && filter >= FILTER_UP;
    int left = has_left ? __ldg(byte - channels) : 0;
    int above = has_above ? __ldg(byte - rows.stride) : 0;
    int corner = has_left && has_above ? __ldg(byte - rows.stride - channels) : 0;
    return __ldg(byte) - predict_sample(filter, left, above, corner);
}

/* Puts `size` bytes of the filtered rows, from `start` on, in the tile from `to` on. It does not
 * wait. */
template <int PIECES, int STRIDE>
DEVICE void filter_into(SharedTile<PIECES, STRIDE> &tile, uint32_t to, const Image rows,
                        RowFilter filter, size_t start, uint32_t size)
{
    auto row_size = static_cast<uint32_t>(filtered_row_size(rows.shape));
    auto y = static_cast<uint32_t>((start + threadIdx.x) / row_size);
    auto x = static_cast<uint32_t>((start + threadIdx.x) % row_size);
    uint32_t step_down = PIECES / row_size, step_across = PIECES % row_size;
#pragma unroll 4
    for (uint32_t at = threadIdx.x; at < size; at += PIECES) {
        tile.byte(to + at) = filtered_byte(rows, filter, y, x);
        bool wraps = x + step_across >= row_size;
        x += step_across - (wraps ? row_size : 0);
        y += step_down + wraps;
    }
}

template <int PIECES, int STRIDE>
DEVICE Mask find_repeats(const SharedTile<PIECES, STRIDE> &tile, int size)
{
    constexpr uint32_t GATHER_IN_TOP_BYTE = 0x01020408;
    const uint32_t *words = tile.piece(threadIdx.x);
    uint32_t before = threadIdx.x ? tile.piece(threadIdx.x - 1)[PIECE_WORDS - 1] : ~words[0] << 24;
    Mask repeats = 0;
#pragma unroll
    for (int i = 0; i < PIECE_WORDS; i++) {
        uint32_t equal = __vsetleu4(words[i] ^ __funnelshift_l(before, words[i], 8), 0);
        repeats |= Mask{equal * GATHER_IN_TOP_BYTE >> 24} << 4 * i;
        before = words[i];
    }
    return repeats & bytes_present(static_cast<int>(threadIdx.x), size);
}

/* Waits for the tile's bytes, and finds its runs. */
template <int PIECES, int STRIDE>
DEVICE void parse_tile(SharedTile<PIECES, STRIDE> &tile, int size)
{
    uint32_t piece = threadIdx.x;
    __syncthreads();
    tile.runs[piece] = find_repeats(tile, size);
    if (piece == 0)
        tile.runs[PIECES] = 0;
    __syncthreads();
    tile.seeds[piece] = find_run_seeds(tile.runs[piece], tile.runs[piece + 1]);
    __syncthreads();
    tile.runs[piece] = spread_run_seeds(piece ? tile.seeds[piece - 1] : 0, tile.seeds[piece]);
    __syncthreads();
}

/* Gives `take` this thread's literals, and the matches of the runs that start in its piece, in
 * their order. A literal is a Match with no tail. */
template <int PIECES, int STRIDE, class Take>
DEVICE void for_each_token(const SharedTile<PIECES, STRIDE> &tile, int size, Take take)
{
    auto piece = static_cast<int>(threadIdx.x);
    const uint32_t *words = tile.piece(piece);
    Mask literals = ~tile.runs[piece] & bytes_present(piece, size);
    Mask starts = run_starts(tile.runs, piece);
    for (int word = 0; literals | starts; word++, literals >>= 4, starts >>= 4) {
        uint32_t four = words[word];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (literals >> i & 1)
                take(Match{static_cast<int>(byte_of(four, i)), 0, 0});
            else if (starts >> i & 1)
                for (int left = run_length(tile.runs, piece * PIECE_SIZE + 4 * word + i); left;)
                    take(take_match(&left));
        }
    }
}

/* Counts the symbols of the threads that `take_part`, and waits. */
template <int PIECES, int STRIDE>
DEVICE void count_symbols(const SharedTile<PIECES, STRIDE> &tile, int size, bool takes_part,
                          uint32_t counts[SYMBOL_COUNT])
{
    for (uint32_t symbol = threadIdx.x; symbol < SYMBOL_COUNT; symbol += PIECES)
        counts[symbol] = 0;
    __syncthreads();
    if (takes_part)
        for_each_token(tile, size, [&](Match token) { atomicAdd(&counts[token.symbol], 1U); });
    __syncthreads();
}
