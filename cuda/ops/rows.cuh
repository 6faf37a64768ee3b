/* Reading and writing rows in whole chunks. Loads never branch: a position outside the picture is
 * moved inside, and gives arbitrary bytes, so a thread can have all its loads in flight at once. */
#pragma once

#include "jobs.cuh"

/* COUNT chunks of row y, from byte `offset` on, which is a multiple of CHUNK_BYTES. */
template <int COUNT>
DEVICE Chunks<COUNT> load_aligned(const Image &image, int offset, int y)
{
    const uint8_t *row = row_of(image, clamp_int(y, 0, image.shape.height - 1));
    int last = (shape_row_bytes(image.shape) - 1) & -CHUNK_BYTES;
    Chunks<COUNT> chunks;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        load_chunk(row + clamp_int(offset + i * CHUNK_BYTES, 0, last),
                   &chunks.words[i * CHUNK_WORDS]);
    return chunks;
}

/* The same from any byte on: loads one chunk more, and shifts by 8, 4 and then 0 to 3 bytes. */
template <int COUNT>
DEVICE Chunks<COUNT> load_unaligned(const Image &image, int offset, int y)
{
    constexpr int WORDS = COUNT * CHUNK_WORDS;
    Chunks<COUNT + 1> wide = load_aligned<COUNT + 1>(image, offset & -CHUNK_BYTES, y);
#pragma unroll
    for (int i = 0; i < WORDS + 2; i++)
        wide.words[i] = offset & 8 ? wide.words[i + 2] : wide.words[i];
#pragma unroll
    for (int i = 0; i < WORDS + 1; i++)
        wide.words[i] = offset & 4 ? wide.words[i + 1] : wide.words[i];
    Chunks<COUNT> chunks;
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        chunks.words[i] = __funnelshift_r(wide.words[i], wide.words[i + 1], 8 * (offset & 3));
    return chunks;
}

/* Drops a chunk that starts outside the picture. One that only ends outside lands in padding. */
DEVICE void store_aligned(const Image &image, int offset, int y, const uint32_t *words)
{
    if (offset < shape_row_bytes(image.shape) && (uint32_t)y < (uint32_t)image.shape.height)
        store_chunk(row_of(image, y) + offset, words);
}

/* The tile of an op that turns each chunk into one: a warp takes 512 bytes of four rows. */
constexpr int CHUNKWISE_THREADS = 256;
constexpr int CHUNKWISE_ROWS = 4;
constexpr TileSize CHUNKWISE_TILE = {WARP * CHUNK_BYTES, CHUNKWISE_THREADS / WARP *CHUNKWISE_ROWS};

struct ChunkColumn {
    int offset, top;
};

template <class J>
DEVICE ChunkColumn this_chunk_column(const Placed<J> &job)
{
    return {job.left + (int)(threadIdx.x % WARP) * CHUNK_BYTES,
            job.top + (int)(threadIdx.x / WARP) * CHUNKWISE_ROWS};
}

/* Gives each job the output's bytes, which is what CHUNKWISE_TILE measures. */
static inline bool describe_bytewise(Job &job, int /*index*/)
{
    job.out = as_bytes(job.out);
    return true;
}
