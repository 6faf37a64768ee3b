/* A run is 16 neighbouring pixels, which fill whole chunks at any number of channels. Unpacked,
 * each pixel has a word of its own, whose bytes past the last channel are arbitrary. */
#pragma once

#include "rows.cuh"

constexpr int RUN_PIXELS = CHUNK_BYTES;
constexpr int RUN_THREADS = 256;

struct PixelRun {
    uint32_t pixels[RUN_PIXELS];
};

template <int CHANNELS>
DEVICE PixelRun unpack_run(const Chunks<CHANNELS> &chunks)
{
    PixelRun run;
#pragma unroll
    for (int i = 0; i < RUN_PIXELS; i++)
        run.pixels[i] = word_at(chunks.words, i * CHANNELS);
    return run;
}

/* Word `index` of a packed row, given the pixel that it starts in and those after it. */
template <int CHANNELS>
DEVICE uint32_t pack_pixels(const uint32_t *pixels, int index)
{
    if constexpr (CHANNELS == 1)
        return pack_bytes(pixels[0], pixels[1], pixels[2], pixels[3]);
    else if constexpr (CHANNELS == 2)
        return __byte_perm(pixels[0], pixels[1], 0x5410);
    else if constexpr (CHANNELS == 3)
        return __byte_perm(pixels[0], pixels[1], 0x654210U >> 4 * (index % 3) & 0xFFFF);
    else
        return pixels[0];
}

template <int CHANNELS>
DEVICE Chunks<CHANNELS> pack_run(const PixelRun &run)
{
    Chunks<CHANNELS> chunks;
#pragma unroll
    for (int i = 0; i < CHANNELS * CHUNK_WORDS; i++)
        chunks.words[i] = pack_pixels<CHANNELS>(&run.pixels[i * WORD_BYTES / CHANNELS], i);
    return chunks;
}

/* Called by whole warps, in which each TEAM of lanes holds neighbouring runs; this lane's starts
 * at pixel x. The team trades chunks, so that each store fills whole sectors of memory. */
template <int CHANNELS, int TEAM>
DEVICE void store_runs(const Image &image, int x, int y, const Chunks<CHANNELS> &chunks)
{
    if constexpr (CHANNELS == 1) {
        store_aligned(image, x, y, chunks.words);
    } else {
        __shared__ Chunk exchange[RUN_THREADS * CHANNELS];
        int member = threadIdx.x % TEAM;
        Chunk *team = &exchange[(threadIdx.x - member) * CHANNELS];
        int team_offset = (x - member * RUN_PIXELS) * CHANNELS;
#pragma unroll
        for (int i = 0; i < CHANNELS; i++)
            store_chunk(&team[member * CHANNELS + i], &chunks.words[i * CHUNK_WORDS]);
        __syncwarp();
#pragma unroll
        for (int i = 0; i < CHANNELS; i++) {
            int index = i * TEAM + member;
            Chunk chunk = team[index];
            store_aligned(image, team_offset + index * CHUNK_BYTES, y, chunk.words);
        }
        __syncwarp();
    }
}

/* The tile of an op that turns each run into one. Threads take enough rows to keep memory busy. */
constexpr int RUNS_ACROSS = 16;
constexpr int RUNS_DOWN = RUN_THREADS / RUNS_ACROSS;

PORTABLE constexpr int runs_per_thread(int in_channels)
{
    return in_channels == 1 ? 4 : 2;
}

constexpr TileSize run_tile(int in_channels)
{
    return {RUNS_ACROSS * RUN_PIXELS, RUNS_DOWN * runs_per_thread(in_channels)};
}

/* Makes the run at each (x, y) of the tile as change(load(x, y), x, y), unpacked in between. */
template <int IN, int OUT, class J, class Load, class Change>
DEVICE void map_runs(const Placed<J> &job, Load load, Change change)
{
    constexpr int ROWS = runs_per_thread(IN);
    int x = job.left + (int)(threadIdx.x % RUNS_ACROSS) * RUN_PIXELS;
    int top = job.top + (int)(threadIdx.x / RUNS_ACROSS);
    Chunks<IN> loaded[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++)
        loaded[i] = load(x, top + i * RUNS_DOWN);
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        int y = top + i * RUNS_DOWN;
        PixelRun run = change(unpack_run(loaded[i]), x, y);
        store_runs<OUT, RUNS_ACROSS>(job.out, x, y, pack_run<OUT>(run));
    }
}

/* Makes each pixel of the tile as change(the input's pixel). */
template <int IN, int OUT, class Change>
DEVICE void map_pixels(const Placed<> &job, Change change)
{
    auto load = [&](int x, int y) { return load_aligned<IN>(job.in, x * IN, y); };
    map_runs<IN, OUT>(job, load, [&](PixelRun run, int, int) {
#pragma unroll
        for (uint32_t &pixel : run.pixels)
            pixel = change(pixel);
        return run;
    });
}
