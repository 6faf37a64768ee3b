/* Packs gray pixels into bits, and notes whether any was neither black nor white. */
#include "png/job.cuh"

namespace {

constexpr uint32_t THREADS = 256, BYTES_FOR_THREAD = 16, TILE_BYTES = THREADS * BYTES_FOR_THREAD;
constexpr uint64_t LOW_BITS = 0x0101010101010101, GATHER_IN_TOP_BYTE = 0x8040201008040201;

struct BitsParams {
    PngJob *jobs;
    TileMap map;
};

/* The pixels that make up byte `x` of a row, and black past the row's end. */
DEVICE uint64_t eight_pixels(const Image &picture, size_t y, uint32_t x)
{
    uint2 words = __ldg(reinterpret_cast<const uint2 *>(picture.pixels + y * picture.stride) + x);
    int missing = max_int(static_cast<int>(8 * x) + 8 - picture.shape.width, 0);
    return (uint64_t{words.y} << 32 | words.x) & UINT64_MAX >> 8 * missing;
}

__global__ void __launch_bounds__(THREADS) pack_bits(BitsParams params)
{
    Tile tile = this_tile(params.map);
    PngJob &job = params.jobs[tile.picture];
    const Image picture = job.picture, bits = job.rows;
    auto width = static_cast<uint32_t>(bits.shape.width);
    size_t start = size_t{tile.index} * TILE_BYTES, top = start / width;
    auto first = static_cast<uint32_t>(start % width);
    uint64_t uneven = 0; /* marks the bits that differ from the one below */
#pragma unroll 4
    for (uint32_t at = first + threadIdx.x; at < first + TILE_BYTES; at += THREADS) {
        size_t y = top + at / width;
        if (y >= static_cast<size_t>(bits.shape.height))
            continue;
        uint64_t pixels = eight_pixels(picture, y, at % width);
        uneven |= pixels ^ pixels << 1;
        bits.pixels[y * bits.stride + at % width] = (pixels & LOW_BITS) * GATHER_IN_TOP_BYTE >> 56;
    }
    if (__syncthreads_or((uneven & ~LOW_BITS) != 0) && threadIdx.x == 0)
        atomicOr(&job.has_midtones, 1U);
}

} // namespace

bool png_bits_record(Recorder *recorder, Staged<PngJob> jobs, int count)
{
    BitsParams params = {jobs.device, {}};
    auto tiles = [](const PngJob &job) {
        return (shape_pixels(job.rows.shape) - 1) / TILE_BYTES + 1;
    };
    return map_png_tiles(recorder, jobs.host, count, &params.map, tiles) &&
           recorder_launch(recorder, pack_bits, {params.map.blocks, THREADS}, params);
}
