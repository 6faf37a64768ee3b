/* Puts each picture in the batch's run of bytes: its stream as IDAT chunks and IEND, or its pixels
 * if it has no stream. One pass finds the places, one copies, and one writes what frames the data.
 */
#include "codec/png/chunk.h"
#include "png/chunk_tile.cuh"

namespace {

constexpr int THREADS = TILE_PIECES, WARPS = THREADS / WARP;
constexpr uint32_t CHUNK_TILES = MAX_DATA_CHUNK / TILE_SIZE;
constexpr size_t WHOLE_CHUNK = MAX_DATA_CHUNK + CHUNK_OVERHEAD;

static_assert(CHUNK_TILES <= COUNT(CRC_SHIFTS.tiles), "every tile of a chunk has its shift");

struct ChunkParams {
    const PngJob *jobs;
    int count;
    TileMap tiles, chunks; /* of the longest stream that each picture could have */
    const CrcShifts *shifts;
    Polynomial *terms; /* of the checksums: one from each warp of each tile */
    CodedRun run;
};

DEVICE size_t output_size(const PngJob &job)
{
    if (!job.stream_size)
        return shape_pixels(job.picture.shape) * job.picture.shape.channels;
    return job.stream_size + body_overhead(job.stream_size);
}

__global__ void __launch_bounds__(LANE_MAX_TASKS) place_files(ChunkParams params)
{
    bool exists = static_cast<int>(threadIdx.x) < params.count;
    const PngJob &job = params.jobs[exists ? threadIdx.x : 0];
    Link size = exists ? output_size(job) : 0;
    uint64_t begin = run_start(params.run) + block_scan<LANE_MAX_TASKS>(size).before;
    if (exists) {
        *job.span = {begin, begin + size};
        *job.gave_pixels = !job.stream_size;
    }
}

/* 0 for a chunk past the stream's end. */
DEVICE int chunk_size(const PngJob &job, uint32_t chunk)
{
    size_t start = min_size(size_t{chunk} * MAX_DATA_CHUNK, job.stream_size);
    return static_cast<int>(min_size(job.stream_size - start, MAX_DATA_CHUNK));
}

PORTABLE uint32_t tiles_to_copy(const PngJob &job)
{
    return static_cast<uint32_t>((longest_quick_stream(job.data_size) - 1) / TILE_SIZE + 1);
}

/* The picture's thread blocks take turns at its rows. */
DEVICE void copy_pixels(const PngJob &job, uint32_t index, uint8_t *to)
{
    const Image picture = job.picture;
    size_t row_size = shape_row_bytes(picture.shape);
    for (size_t y = index; y < static_cast<size_t>(picture.shape.height); y += tiles_to_copy(job))
#pragma unroll 4
        for (size_t x = threadIdx.x; x < row_size; x += THREADS)
            to[y * row_size + x] = __ldg(picture.pixels + y * picture.stride + x);
}

__global__ void __launch_bounds__(THREADS) copy_tiles(ChunkParams params)
{
    auto [picture, index] = this_tile(params.tiles);
    const PngJob &job = params.jobs[picture];
    if (job.span->end > params.run.capacity)
        return;
    uint8_t *body = params.run.bytes + job.span->begin;
    if (!job.stream_size)
        copy_pixels(job, index, body);
    uint32_t chunk = index / CHUNK_TILES, tiles_after = index % CHUNK_TILES;
    int start = chunk_size(job, chunk) - static_cast<int>(tiles_after + 1) * TILE_SIZE;
    if (start <= -TILE_SIZE)
        return;

    const uint8_t *from = reinterpret_cast<uint8_t *>(job.stream) + size_t{chunk} * MAX_DATA_CHUNK;
    uint8_t *to = body + chunk * WHOLE_CHUNK + CHUNK_HEAD_SIZE;
    Polynomial crc = copy_chunk_tile(to, from, start, params.shifts);
    if (threadIdx.x % WARP == 0)
        params.terms[size_t{blockIdx.x} * WARPS + threadIdx.x / WARP] =
            crc_multiply(crc, params.shifts->tiles[tiles_after]);
}

DEVICE void store_big_endian(uint8_t *to, uint32_t value)
{
    for (int i = 0; i < 4; i++)
        to[i] = byte_of(value, 3 - i);
}

/* As chunk_seal, but with the remainder given. Gives the chunk's end. */
DEVICE uint8_t *frame_chunk(uint8_t *start, const char *type, uint32_t size, Polynomial crc)
{
    store_big_endian(start, size);
    for (int i = 0; i < CHUNK_TYPE_SIZE; i++)
        start[CHUNK_TYPE_AT + i] = type[i];
    store_big_endian(start + CHUNK_HEAD_SIZE + size, ~crc);
    return start + size + CHUNK_OVERHEAD;
}

__global__ void __launch_bounds__(WARP) frame_chunks(ChunkParams params)
{
    constexpr Polynomial END_CRC = crc_of_type("IEND");
    auto [picture, chunk] = this_tile(params.chunks);
    const PngJob &job = params.jobs[picture];
    int size = chunk_size(job, chunk);
    if (!size || job.span->end > params.run.capacity)
        return;
    size_t first_tile = params.tiles.firsts[picture] + chunk * CHUNK_TILES;
    Polynomial crc = 0;
    for (auto i = static_cast<int>(threadIdx.x); i < ceil_div(size, TILE_SIZE) * WARPS; i += WARP)
        crc ^= params.terms[first_tile * WARPS + i];
    crc = warp_sum(crc);
    if (threadIdx.x != 0)
        return;
    uint8_t *start = params.run.bytes + job.span->begin + chunk * WHOLE_CHUNK;
    uint8_t *end = frame_chunk(start, "IDAT", size, crc);
    if (!chunk_size(job, chunk + 1))
        frame_chunk(end, "IEND", 0, END_CRC);
}

} // namespace

bool png_chunks_record(Recorder *recorder, Staged<PngJob> jobs, int count, const CodedRun &run)
{
    ChunkParams params = {jobs.device, count, {}, {}, nullptr, nullptr, run};
    auto chunks = [](const PngJob &job) {
        return count_data_chunks(longest_quick_stream(job.data_size));
    };
    if (!map_png_tiles(recorder, jobs.host, count, &params.tiles, tiles_to_copy) ||
        !map_png_tiles(recorder, jobs.host, count, &params.chunks, chunks))
        return false;
    params.shifts = recorder_share(recorder, &CRC_SHIFTS, 1);
    params.terms = recorder_take<Polynomial>(recorder, size_t{WARPS} * params.tiles.blocks);
    return params.shifts && recorder_launch(recorder, place_files, {1, LANE_MAX_TASKS}, params) &&
           recorder_launch(recorder, copy_tiles, {params.tiles.blocks, THREADS}, params) &&
           recorder_launch(recorder, frame_chunks, {params.chunks.blocks, WARP}, params);
}
