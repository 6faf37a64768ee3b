/* Joins the tiles' bits into bytes, with a zero after each FF. A warp writes the bytes that end in
 * one tile. One chained scan gives its bit position in the picture, and with that its bytes are
 * known; a second gives their place in the batch's output. */
#include "jpeg/encode_job.cuh"

namespace {

/* A chained scan takes longer for each thread block in it, so each has several tiles. */
constexpr uint32_t TILES_IN_BLOCK = 8, THREADS = TILES_IN_BLOCK * WARP;
constexpr uint8_t MARKER_PREFIX = 0xff, EOI = 0xd9;

struct StuffParams {
    EncodeParams tiles;
    TileMap groups; /* of TILES_IN_BLOCK */
    Link *bit_links, *byte_links;
    CodedRun run;
};

/* A slot's bits, after the few that the tile before could not make a byte of. */
struct TileBytes {
    const uint32_t *slot;
    uint32_t carried, carried_count;
    uint32_t count;
};

/* `tile` counts through the batch, and `position` within the picture. */
DEVICE TileBytes find_bytes(const EncodeParams &tiles, uint32_t tile, Link position)
{
    uint32_t carried_count = position % 8;
    TileBytes bytes = {tiles.slots + tile * SLOT_WORDS, 0, carried_count,
                       (carried_count + tiles.slot_bits[tile]) / 8};
    if (carried_count) {
        /* Only a picture's last tile can be shorter than a word. */
        uint32_t end = tiles.slot_bits[tile - 1];
        const uint32_t *last = bytes.slot - SLOT_WORDS + end / 32;
        bytes.carried = __funnelshift_l(last[0], last[-1], end);
    }
    return bytes;
}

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
            if (byte == MARKER_PREFIX)
                *out++ = 0;
        }
        to += __shfl_sync(WHOLE_WARP, through_me, WARP - 1);
    }
}

/* Where a warp's values begin and end, in a chain of thread blocks. */
DEVICE CodedSpan place_warp(Link *links, uint32_t index, uint32_t value)
{
    Scanned<uint32_t> in_block = block_scan<THREADS>(value);
    Link before = chained_scan(links, index, in_block.total);
    return {before + __shfl_sync(WHOLE_WARP, in_block.before, 0),
            before + __shfl_sync(WHOLE_WARP, in_block.before + value, WARP - 1)};
}

__global__ void __launch_bounds__(THREADS) stuff_tiles(StuffParams params)
{
    Tile group = this_tile(params.groups);
    const EncodeJob &job = params.tiles.jobs[group.picture];
    uint32_t in_picture = group.index * TILES_IN_BLOCK + threadIdx.x / WARP;
    uint32_t tile = params.tiles.map.firsts[group.picture] + in_picture;
    bool exists = in_picture < job.tile_count, leads = exists && threadIdx.x % WARP == 0;
    bool ends_picture = leads && in_picture + 1 == job.tile_count;

    CodedSpan bits = place_warp(params.bit_links + (blockIdx.x - group.index), group.index,
                                leads ? params.tiles.slot_bits[tile] : 0);
    TileBytes bytes = exists ? find_bytes(params.tiles, tile, bits.begin) : TileBytes{};
    CodedSpan span =
        place_warp(params.byte_links, blockIdx.x, measure(bytes) + (ends_picture ? 2 : 0));
    uint64_t start = run_start(params.run);
    span = {start + span.begin, start + span.end};
    if (leads && in_picture == 0)
        job.span->begin = span.begin;
    if (ends_picture)
        job.span->end = span.end;
    if (span.end > params.run.capacity)
        return;

    write_stuffed(bytes, params.run.bytes + span.begin);
    if (ends_picture) {
        params.run.bytes[span.end - 2] = MARKER_PREFIX;
        params.run.bytes[span.end - 1] = EOI;
    }
}

} // namespace

bool stuff_record(Recorder *recorder, const EncodeParams &params, const uint32_t *tile_counts,
                  int count, const CodedRun &run)
{
    uint32_t group_counts[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++)
        group_counts[i] = (tile_counts[i] + TILES_IN_BLOCK - 1) / TILES_IN_BLOCK;
    TileMap groups;
    if (!recorder_map_tiles(recorder, group_counts, count, &groups))
        return false;
    Link *links = recorder_stage<Link>(recorder, size_t{2} * groups.blocks).device;
    return links && recorder_launch(recorder, stuff_tiles, {groups.blocks, THREADS},
                                    StuffParams{params, groups, links, links + groups.blocks, run});
}
