#include "codec/png/quick_deflate.h"

#include <endian.h>
#include <libdeflate.h>

#include "codec/png/block_code.h"
#include "codec/png/tile.h"
#include "codec/png/vector.h"
#include "core/byte_order.h"

typedef struct {
    uint8_t *out;
    uint64_t bits;
    uint64_t count;
} BitWriter;

/* At most 56 bits may be put between flushes. */
ALWAYS_INLINE void put(BitWriter *writer, uint64_t bits, uint64_t count)
{
    writer->bits |= bits << writer->count;
    writer->count += count;
}

/* Stores eight bytes, and keeps those that are complete. */
ALWAYS_INLINE void flush(BitWriter *writer)
{
    uint64_t bytes = htole64(writer->bits);
    memcpy(writer->out, &bytes, sizeof bytes);
    writer->out += writer->count / 8;
    writer->bits >>= writer->count & 56;
    writer->count %= 8;
}

ALWAYS_INLINE void put_symbol(BitWriter *writer, const PrefixCode *code, int symbol)
{
    put(writer, code->bits[symbol], code->lengths[symbol]);
}

/* Joining four codes before they meet the writer keeps the chain of dependent steps short. */
ALWAYS_INLINE void put_four(BitWriter *writer, const PrefixCode *code, const uint8_t *bytes)
{
    BitWriter four = {0};
    UNROLLED
    for (int i = 0; i < 4; i++)
        put_symbol(&four, code, bytes[i]);
    put(writer, four.bits, four.count);
    flush(writer);
}

ALWAYS_INLINE void put_literals(BitWriter *writer, const PrefixCode *code, const uint8_t *at,
                                const uint8_t *end)
{
    for (; end - at >= 16; at += 16) {
        UNROLLED
        for (int i = 0; i < 16; i += 4)
            put_four(writer, code, at + i);
    }
    for (; end - at >= 4; at += 4)
        put_four(writer, code, at);
    for (; at < end; at++)
        put_symbol(writer, code, *at);
    flush(writer);
}

ALWAYS_INLINE void put_run(BitWriter *writer, const PrefixCode *code, int length)
{
    while (length) {
        Match match = take_match(&length);
        put_symbol(writer, code, match.symbol);
        put(writer, match.tail, (uint64_t)match.tail_length);
        flush(writer);
    }
}

ALWAYS_INLINE BitWriter put_tokens(BitWriter writer, const PrefixCode *code, const ParsedTile *tile)
{
    const uint8_t *data = tile->data;
    int done = 0, pieces = ceil_div(tile->size, PIECE_SIZE);
    for (int piece = 0; piece < pieces; piece++) {
        if (!tile->runs[piece])
            continue;
        for (Mask starts = run_starts(tile->runs, piece); starts; starts &= starts - 1) {
            int start = piece * PIECE_SIZE + lowest_bit(starts);
            int length = run_length(tile->runs, start);
            put_literals(&writer, code, data + done, data + start);
            put_run(&writer, code, length);
            done = start + length;
        }
    }
    put_literals(&writer, code, data + done, data + tile->size);
    return writer;
}

#ifdef __x86_64__
/* The same lines, compiled with shifts that take their count from any register. */
__attribute__((target("bmi2"))) static BitWriter
put_tokens_bmi2(BitWriter writer, const PrefixCode *code, const ParsedTile *tile)
{
    return put_tokens(writer, code, tile);
}
#endif

static BitWriter put_tile(BitWriter writer, const PrefixCode *code, const ParsedTile *tile)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2"))
        return put_tokens_bmi2(writer, code, tile);
#endif
    return put_tokens(writer, code, tile);
}

/* Small differences are the common ones, so in this order few leaves have to move. */
static int symbol_by_rising_odds(int rank)
{
    if (rank < SYMBOL_COUNT - END_OF_BLOCK)
        return END_OF_BLOCK + rank;
    int distance = (SYMBOL_COUNT - rank) / 2;
    return rank % 2 ? distance : END_OF_BLOCK - distance;
}

static void fit_code(const ParsedTile *tiles, int size, bool is_last, BlockCode *block)
{
    SymbolCounts counts = {0};
    int step = counting_step(size);
    for (int piece = 0; piece * PIECE_SIZE < size; piece += step)
        tile_count_piece(&tiles[piece / TILE_PIECES], piece % TILE_PIECES, &counts);
    BlockScratch scratch;
    scratch.tree.leaf_count = 0;
    for (int rank = 0; rank < SYMBOL_COUNT; rank++) {
        int symbol = symbol_by_rising_odds(rank);
        uint32_t weight = symbol_weight(symbol, count_of(&counts, symbol), step);
        if (weight)
            tree_insert(&scratch.tree, make_leaf(weight, symbol));
    }
    block_code_build(&scratch, is_last, block);
}

static void put_header(BitWriter *writer, const BlockCode *block)
{
    for (int at = 0; at < block->header_length; at += 32) {
        put(writer, block->header[at / 32], (uint64_t)min_int(block->header_length - at, 32));
        flush(writer);
    }
}

static Bytes part_of(Bytes data, size_t at, size_t most)
{
    return (Bytes){data.data + at, min_size(most, data.size - at)};
}

/* False once the writer has passed `limit`. */
static bool put_block(BitWriter *writer, Bytes data, bool is_last, const uint8_t *limit)
{
    ParsedTile tiles[BLOCK_TILES];
    int count = ceil_div((int)data.size, TILE_SIZE);
    for (int i = 0; i < count; i++)
        tile_parse(part_of(data, (size_t)i * TILE_SIZE, TILE_SIZE), &tiles[i]);
    BlockCode block;
    fit_code(tiles, (int)data.size, is_last, &block);
    put_header(writer, &block);
    for (int i = 0; i < count; i++) {
        *writer = put_tile(*writer, &block.code, &tiles[i]);
        if (writer->out > limit)
            return false;
    }
    put_symbol(writer, &block.code, END_OF_BLOCK);
    flush(writer);
    return true;
}

/* The limit may be passed by a header, a tile, the stream's end and the flush's spare bytes. */
size_t quick_deflate_room(size_t size)
{
    size_t worst_tile = min_size(size, TILE_SIZE) * MAX_CODE_LENGTH / 8;
    return longest_quick_stream(size) + HEADER_WORDS * sizeof(uint32_t) + worst_tile + 16;
}

size_t quick_deflate(Bytes data, uint8_t *out)
{
    const uint8_t *limit = out + longest_quick_stream(data.size);
    BitWriter writer = {.out = out + ZLIB_HEADER_SIZE};
    uint32_t adler = 1;
    for (size_t at = 0; at < data.size; at += DEFLATE_BLOCK_SIZE) {
        Bytes block = part_of(data, at, DEFLATE_BLOCK_SIZE);
        adler = libdeflate_adler32(adler, block.data, block.size);
        if (!put_block(&writer, block, at + block.size == data.size, limit))
            return 0;
    }
    uint8_t *end = writer.out + (writer.count > 0) + ADLER_SIZE;
    store_be16(out, ZLIB_HEADER);
    store_be32(end - ADLER_SIZE, adler);
    return end > limit ? 0 : (size_t)(end - out);
}
