/* Copies the IDAT chunks' data into one stream, and computes their checksums on the way. */
#include "codec/png/chunk.h"
#include "core/byte_order.h"
#include "png/chunk_tile.cuh"
#include "png_decoder/job.cuh"

namespace {

struct ChunkTile {
    const uint8_t *from; /* the chunk's data */
    uint8_t *to;
    int start;
    Polynomial shift; /* for the tiles after it */
    uint32_t *crc_error;
};

struct JoinParams {
    const ChunkTile *tiles;
    const CrcShifts *shifts;
};

__global__ void __launch_bounds__(TILE_PIECES) join_chunks(JoinParams params)
{
    const ChunkTile tile = params.tiles[blockIdx.x];
    Polynomial term = copy_chunk_tile(tile.to, tile.from, tile.start, params.shifts);
    if (threadIdx.x % WARP == 0)
        atomicXor(tile.crc_error, crc_multiply(term, tile.shift));
}

/* Adds the chunk's tiles to the list, and returns its end. `tile` has its places. */
ChunkTile *list_tiles(ChunkTile *list, ChunkTile tile, int size)
{
    for (int after = 0; after * TILE_SIZE < size; after++) {
        bool is_listed = after < static_cast<int>(COUNT(CRC_SHIFTS.tiles));
        tile.shift =
            is_listed ? CRC_SHIFTS.tiles[after] : crc_multiply(tile.shift, CRC_SHIFTS.tiles[1]);
        tile.start = size - (after + 1) * TILE_SIZE;
        *list++ = tile;
    }
    return list;
}

/* Each error starts as the remainder that the file gives, so that the right one cancels it. */
ChunkTile *list_chunks(ChunkTile *list, const DecodeWork &work, uint8_t *to,
                       Staged<uint32_t> errors)
{
    const PngStream *stream = work.input.stream;
    const uint8_t *file = stream->chunks.data;
    for (size_t chunk = 0, at = 0; chunk < stream->chunk_count; chunk++) {
        uint32_t size = load_be32(file + at);
        at += CHUNK_HEAD_SIZE;
        errors.host[chunk] = size ? ~load_be32(file + at + size) : 0;
        list = list_tiles(list, {work.data + at, to, 0, 0, errors.device + chunk},
                          static_cast<int>(size));
        at += size + CHUNK_CHECKSUM_SIZE;
        to += size;
    }
    return list;
}

} // namespace

bool png_join_record(Recorder *recorder, const DecodeWork *works, InflateJob *jobs, int count)
{
    size_t most_tiles = 0;
    for (int i = 0; i < count; i++)
        most_tiles += works[i].input.stream->chunk_count + works[i].input.stream->size / TILE_SIZE;
    Staged<ChunkTile> tiles = recorder_stage<ChunkTile>(recorder, most_tiles);
    JoinParams params = {tiles.device, recorder_share(recorder, &CRC_SHIFTS, 1)};
    if (!tiles.host || !params.shifts)
        return false;

    ChunkTile *end = tiles.host;
    for (int i = 0; i < count; i++) {
        jobs[i].chunk_count = static_cast<uint32_t>(works[i].input.stream->chunk_count);
        Staged<uint32_t> errors = recorder_stage<uint32_t>(recorder, jobs[i].chunk_count);
        if (!errors.host)
            return false;
        jobs[i].crc_errors = errors.device;
        end = list_chunks(end, works[i], reinterpret_cast<uint8_t *>(jobs[i].stream), errors);
    }
    return recorder_launch(recorder, join_chunks,
                           {static_cast<uint32_t>(end - tiles.host), TILE_PIECES}, params);
}
