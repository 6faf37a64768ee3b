/* The tile of the small filters. Its bytes lie in shared memory as in the picture, channels
 * interleaved, inside a halo that has the border filled in. Each thread walks down a strip one
 * word wide, and keeps in registers what it has worked out about the rows above. */
#pragma once

#include "ops/coordinates.h"
#include "rows.cuh"

constexpr int STRIP_THREADS = 256;
constexpr int STRIPS_ACROSS = 64;
constexpr int STRIP_ROWS = 16;
constexpr int STRIP_TILE_BYTES = STRIPS_ACROSS * WORD_BYTES;
constexpr int STRIP_TILE_ROWS = STRIP_THREADS / STRIPS_ACROSS * STRIP_ROWS;
constexpr TileSize STRIP_TILE = {STRIP_TILE_BYTES, STRIP_TILE_ROWS}; /* for describe_bytewise */

template <int CHANNELS, int RADIUS>
struct StripTile {
    static constexpr int REACH = RADIUS * CHANNELS; /* in bytes, to either side */
    static constexpr int HALO = CHUNK_BYTES;
    static constexpr int PITCH = STRIP_TILE_BYTES + 2 * HALO;
    static constexpr int ROWS = STRIP_TILE_ROWS + 2 * RADIUS;
    static_assert(REACH + CHANNELS <= HALO, "a reflected pixel must be in the tile too");

    alignas(CHUNK_BYTES) uint8_t bytes[ROWS][PITCH];

    /* Called by the whole block. */
    __device__ void load(const Placed<> &job, Border border)
    {
        constexpr int ACROSS = PITCH / CHUNK_BYTES;
        constexpr int DOWN = STRIP_THREADS / ACROSS;
        Shape shape = job.in.shape;
        int row_bytes = shape.width * CHANNELS;
        int rows = min_int(ROWS, shape.height - job.top + 2 * RADIUS);
        int column = (int)(threadIdx.x % ACROSS) * CHUNK_BYTES;
        int offset = job.left - HALO + column;
        if (threadIdx.x < ACROSS * DOWN && offset >= 0 && offset < row_bytes) {
            for (int row = threadIdx.x / ACROSS; row < rows; row += DOWN) {
                int y = border_index(border, job.top - RADIUS + row, shape.height);
                start_chunk_copy(&bytes[row][column], row_of(job.in, y) + offset);
            }
        }
        finish_chunk_copies();

        bool at_left = job.left == 0;
        bool at_right = job.left + STRIP_TILE_BYTES + REACH > row_bytes;
        if (at_left)
            extend(job, border, -RADIUS, rows);
        if (at_right)
            extend(job, border, shape.width, rows);
        if (at_left || at_right)
            __syncthreads();
    }

    /* Fills the RADIUS columns from `first` on, which lie outside the picture. */
    __device__ void extend(const Placed<> &job, Border border, int first, int rows)
    {
#pragma unroll 1
        for (int i = threadIdx.x; i < rows * RADIUS; i += STRIP_THREADS) {
            uint8_t *row = bytes[i / RADIUS];
            int x = first + i % RADIUS;
            int to = x * CHANNELS - job.left + HALO;
            int from = border_index(border, x, job.in.shape.width) * CHANNELS - job.left + HALO;
            for (int c = 0; c < CHANNELS && to + c < PITCH; c++)
                row[to + c] = row[from + c];
        }
    }
};

/* The bytes of one row within reach of a strip. */
template <int CHANNELS, int RADIUS>
struct StripRow {
    static constexpr int REACH_WORDS = (RADIUS * CHANNELS + WORD_BYTES - 1) / WORD_BYTES;
    uint32_t words[2 * REACH_WORDS + 1];

    /* The four bytes that start `offset` bytes to the right of the strip's own. */
    __device__ __forceinline__ uint32_t at(int offset) const
    {
        return word_at(words, REACH_WORDS * WORD_BYTES + offset);
    }
};

/* This thread's strip. Its rows count from 0, and can be read from -RADIUS on. */
template <int CHANNELS, int RADIUS>
class Strip {
    using Tile = StripTile<CHANNELS, RADIUS>;
    using Row = StripRow<CHANNELS, RADIUS>;
    static constexpr int PITCH_WORDS = Tile::PITCH / WORD_BYTES;

    const uint32_t *source;
    uint8_t *target;
    size_t stride;
    int rows;

  public:
    __device__ __forceinline__ Strip(const Tile &tile, const Placed<> &job)
    {
        int column = (int)(threadIdx.x % STRIPS_ACROSS) * WORD_BYTES;
        int row = (int)(threadIdx.x / STRIPS_ACROSS) * STRIP_ROWS;
        source = reinterpret_cast<const uint32_t *>(&tile.bytes[0][0]) +
                 (row + RADIUS) * PITCH_WORDS + (Tile::HALO + column) / WORD_BYTES;
        target = row_of(job.out, job.top + row) + job.left + column;
        stride = job.out.stride;
        rows = job.left + column < job.out.shape.width ? job.out.shape.height - job.top - row : 0;
    }

    __device__ __forceinline__ bool is_outside() const
    {
        return rows <= 0;
    }

    __device__ __forceinline__ uint32_t centre(int y) const
    {
        return source[y * PITCH_WORDS];
    }

    __device__ __forceinline__ Row read(int y) const
    {
        Row row;
#pragma unroll
        for (int i = 0; i <= 2 * Row::REACH_WORDS; i++)
            row.words[i] = source[y * PITCH_WORDS + i - Row::REACH_WORDS];
        return row;
    }

    /* Rows are written in order. Those below the picture are dropped. */
    __device__ __forceinline__ void write(int y, uint32_t word)
    {
        if (y < rows)
            *reinterpret_cast<uint32_t *>(target) = word;
        target += stride;
    }
};

/* `rows` are the sums across of a window's rows, top to bottom. `taps` count from the centre. */
template <int RADIUS>
DEVICE void sum_down(const uint32_t (*rows)[WORD_BYTES], const uint32_t *taps, uint32_t bias,
                     uint32_t (&sums)[WORD_BYTES])
{
#pragma unroll
    for (int i = 0; i < WORD_BYTES; i++) {
        sums[i] = bias + taps[0] * rows[RADIUS][i];
#pragma unroll
        for (int away = 1; away <= RADIUS; away++)
            sums[i] += taps[away] * (rows[RADIUS - away][i] + rows[RADIUS + away][i]);
    }
}
