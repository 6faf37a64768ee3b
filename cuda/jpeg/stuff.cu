/* Joins the tiles' bits into bytes, with a zero after each FF. A tile writes the bytes that end in
 * it. One chained scan gives its bit position in the picture, and with that its bytes are known; a
 * second gives their place in the batch's output. */
#include "jpeg/encode_job.cuh"

namespace {

constexpr uint32_t THREADS = 128;
constexpr uint8_t MARKER_PREFIX = 0xff, EOI = 0xd9;

struct StuffParams {
    EncodeParams tiles;
    Link *bit_links, *byte_links;
    uint8_t *coded;
    size_t capacity;
};

/* A slot's bits, after the few that the tile before could not make a byte of. */
struct TileBits {
    const uint32_t *slot;
    uint32_t carried, carried_count;
};

DEVICE TileBits carry_over(const EncodeParams &tiles, uint32_t count)
{
    const uint32_t *slot = tiles.slots + blockIdx.x * SLOT_WORDS;
    if (!count)
        return {slot, 0, 0};
    /* Only a picture's last tile can be shorter than a word. */
    uint32_t end = tiles.slot_bits[blockIdx.x - 1];
    const uint32_t *last = slot - SLOT_WORDS + end / 32;
    return {slot, __funnelshift_l(last[0], last[-1], end), count};
}

/* Calls visit(byte) from byte `from`, which starts a word, up to byte `to`. */
template <class Visitor>
DEVICE void visit_bytes(const TileBits &bits, uint32_t from, uint32_t to, Visitor visit)
{
    for (; from < to; from += 4) {
        uint32_t before = from ? bits.slot[from / 4 - 1] : bits.carried;
        uint32_t word = __funnelshift_r(bits.slot[from / 4], before, bits.carried_count);
#pragma unroll
        for (int i = 0; i < 4; i++)
            if (from + i < to)
                visit(static_cast<uint8_t>(byte_of(word, 3 - i)));
    }
}

__global__ void __launch_bounds__(THREADS) stuff_tiles(StuffParams params)
{
    Tile tile = this_tile(params.tiles.map);
    const EncodeJob &job = params.tiles.jobs[tile.picture];
    uint32_t bit_count = params.tiles.slot_bits[blockIdx.x];
    Link position =
        chained_scan(params.bit_links + (blockIdx.x - tile.index), tile.index, bit_count);
    TileBits bits = carry_over(params.tiles, position % 8);

    uint32_t byte_count = (bits.carried_count + bit_count) / 8;
    uint32_t share = (byte_count / (4 * THREADS) + 1) * 4;
    uint32_t from = threadIdx.x * share, to = min(from + share, byte_count);
    bool ends_picture = tile.index + 1 == job.tile_count && threadIdx.x == THREADS - 1;
    uint32_t size = ends_picture ? 2 : 0;
    visit_bytes(bits, from, to, [&](uint8_t byte) { size += byte == MARKER_PREFIX ? 2 : 1; });

    Scanned<uint32_t> in_tile = block_scan<THREADS>(size);
    Link at = chained_scan(params.byte_links, blockIdx.x, in_tile.total) + in_tile.before;
    if (tile.index == 0 && threadIdx.x == 0)
        job.span->begin = at;
    if (ends_picture)
        job.span->end = at + size;
    if (at + size > params.capacity)
        return;

    uint8_t *out = params.coded + at;
    visit_bytes(bits, from, to, [&](uint8_t byte) {
        *out++ = byte;
        if (byte == MARKER_PREFIX)
            *out++ = 0;
    });
    if (ends_picture) {
        out[0] = MARKER_PREFIX;
        out[1] = EOI;
    }
}

} // namespace

bool stuff_record(Batch *batch, const EncodeParams &params, uint8_t *coded, size_t capacity)
{
    uint32_t tiles = params.map.blocks;
    Link *links = batch_stage<Link>(batch, size_t{2} * tiles).device;
    return links && batch_launch(batch, stuff_tiles, {tiles, THREADS},
                                 StuffParams{params, links, links + tiles, coded, capacity});
}
