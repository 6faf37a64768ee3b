/* Looking every colour byte of a tile up in one table. The lanes of a warp ask for different
 * entries, which the constant bank would serve one by one, so the table moves to shared memory. */
#pragma once

#include "rows.cuh"

constexpr int LEVEL_COUNT = 256;

struct ByteTable {
    uint32_t words[LEVEL_COUNT / WORD_BYTES];
};

/* The bytes of a row's words that are alpha. */
DEVICE uint32_t alpha_mask(int channels)
{
    return channels == 2 ? 0xFF00FF00 : channels == 4 ? 0xFF000000 : 0;
}

/* Called by the whole block, for a CHUNKWISE_TILE. */
template <class J>
DEVICE void look_up_tile(const Placed<J> &job, const ByteTable &table)
{
    ChunkColumn column = this_chunk_column(job);
    Chunk chunks[CHUNKWISE_ROWS];
#pragma unroll
    for (int i = 0; i < CHUNKWISE_ROWS; i++)
        chunks[i] = load_aligned<1>(job.in, column.offset, column.top + i);

    __shared__ ByteTable shared;
    if (threadIdx.x < COUNT(table.words))
        shared.words[threadIdx.x] = table.words[threadIdx.x];
    __syncthreads();

    const uint8_t *levels = reinterpret_cast<const uint8_t *>(shared.words);
    uint32_t kept = alpha_mask(job.in.shape.channels);
#pragma unroll
    for (int i = 0; i < CHUNKWISE_ROWS; i++) {
#pragma unroll
        for (uint32_t &word : chunks[i].words) {
            uint32_t found =
                pack_bytes(levels[extract_byte(word, 0)], levels[extract_byte(word, 1)],
                           levels[extract_byte(word, 2)], levels[extract_byte(word, 3)]);
            word = (word & kept) | (found & ~kept);
        }
        store_aligned(job.out, column.offset, column.top + i, chunks[i].words);
    }
}
