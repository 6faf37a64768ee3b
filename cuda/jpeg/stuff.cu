/* Joins the tiles' bits into bytes, with a zero after each FF. A warp writes the bytes that end in
 * one tile. One chained scan gives its bit position in the picture, and with that its bytes are
 * known; a second gives their place in the batch's output. */
#include "jpeg/encode_job.cuh"
#include "jpeg/stuff.cuh"

namespace {

struct StuffParams {
    EncodeParams tiles;
    TileMap groups; /* of STUFF_WARPS */
    Link *bit_links, *byte_links;
    CodedRun run;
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

__global__ void __launch_bounds__(STUFF_THREADS) stuff_tiles(StuffParams params)
{
    Tile group = this_tile(params.groups);
    const EncodeJob &job = params.tiles.jobs[group.picture];
    uint32_t in_picture = group.index * STUFF_WARPS + threadIdx.x / WARP;
    uint32_t tile = params.tiles.map.firsts[group.picture] + in_picture;
    bool exists = in_picture < job.tile_count, leads = exists && threadIdx.x % WARP == 0;
    bool ends_picture = leads && in_picture + 1 == job.tile_count;

    CodedSpan bits = place_warp(params.bit_links + (blockIdx.x - group.index), group.index,
                                leads ? params.tiles.slot_bits[tile] : 0);
    TileBytes bytes = exists ? find_bytes(params.tiles, tile, bits.begin) : TileBytes{};
    CodedSpan span = place_warp(params.byte_links, blockIdx.x,
                                measure(bytes) + (ends_picture ? MARKER_SIZE : 0));
    uint64_t start = run_start(params.run);
    span = {start + span.begin, start + span.end};
    if (leads && in_picture == 0)
        job.span->begin = span.begin;
    if (ends_picture)
        job.span->end = span.end;
    if (span.end > params.run.capacity)
        return;

    write_stuffed(bytes, params.run.bytes + span.begin);
    if (ends_picture)
        end_file(params.run.bytes + span.end);
}

} // namespace

bool stuff_record(Recorder *recorder, const EncodeParams &params, const uint32_t *tile_counts,
                  int count, const CodedRun &run)
{
    uint32_t group_counts[LANE_MAX_TASKS];
    for (int i = 0; i < count; i++)
        group_counts[i] = (tile_counts[i] + STUFF_WARPS - 1) / STUFF_WARPS;
    TileMap groups;
    if (!recorder_map_tiles(recorder, group_counts, count, &groups))
        return false;
    Link *links = recorder_stage<Link>(recorder, size_t{2} * groups.blocks).device;
    return links && recorder_launch(recorder, stuff_tiles, {groups.blocks, STUFF_THREADS},
                                    StuffParams{params, groups, links, links + groups.blocks, run});
}
