#include "codec/png/chunk.h"

#include <libdeflate.h>
#include <string.h>

#include "core/byte_order.h"
#include "core/bytes.h"

enum { LOWER_CASE_BIT = 0x20 };

/* Stray bytes may look like a chunk's head, and finding out may mean a pass over the file. */
enum { MAX_FALSE_LEADS = 32 };

static bool is_chunk_head(const uint8_t *head)
{
    for (int i = 0; i < CHUNK_TYPE_SIZE; i++) {
        int letter = head[CHUNK_TYPE_AT + i] | LOWER_CASE_BIT;
        if (letter < 'a' || letter > 'z')
            return false;
    }
    return load_be32(head) <= INT32_MAX;
}

static uint32_t checksum(const uint8_t *start, size_t data_size)
{
    return libdeflate_crc32(0, start + CHUNK_TYPE_AT, CHUNK_TYPE_SIZE + data_size);
}

static bool parse_chunk(Bytes rest, Chunk *chunk)
{
    if (rest.size < CHUNK_HEAD_SIZE || !is_chunk_head(rest.data))
        return false;
    size_t size = load_be32(rest.data);
    *chunk = (Chunk){
        .whole = {rest.data, min_size(size + CHUNK_OVERHEAD, rest.size)},
        .data = {rest.data + CHUNK_HEAD_SIZE, min_size(size, rest.size - CHUNK_HEAD_SIZE)},
        .cut_short = size + CHUNK_OVERHEAD > rest.size,
    };
    memcpy(chunk->type, rest.data + CHUNK_TYPE_AT, CHUNK_TYPE_SIZE);
    return true;
}

/* Moves on to the next intact chunk, unless one seems to start here. */
static void skip_stray_bytes(ChunkWalk *walk)
{
    Chunk chunk;
    if (parse_chunk(walk->rest, &chunk) && (!chunk.cut_short || chunk_is(&chunk, "IDAT")))
        return;
    for (Bytes rest = walk->rest; rest.size && walk->false_leads < MAX_FALSE_LEADS;) {
        rest = bytes_after(rest, 1);
        if (!parse_chunk(rest, &chunk) || chunk.cut_short)
            continue;
        if (chunk_is_intact(&chunk)) {
            walk->rest = rest;
            walk->skipped_bytes = true;
            return;
        }
        walk->false_leads++;
    }
}

ChunkWalk chunk_walk(Bytes file)
{
    return (ChunkWalk){.rest = bytes_after(file, SIGNATURE_SIZE)};
}

bool chunk_next(ChunkWalk *walk, Chunk *chunk)
{
    if (walk->state != WALK_ON)
        return false;
    if (!walk->reached_data)
        skip_stray_bytes(walk);
    if (!parse_chunk(walk->rest, chunk)) {
        walk->state = walk->rest.size < CHUNK_HEAD_SIZE ? WALK_AT_END_OF_FILE : WALK_AT_GARBAGE;
        return false;
    }
    walk->rest = bytes_after(walk->rest, chunk->whole.size);
    walk->reached_data |= chunk_is(chunk, "IDAT");
    if (chunk_is(chunk, "IEND") && !chunk->cut_short)
        walk->state = WALK_AT_END_CHUNK;
    return true;
}

bool chunk_find(ChunkWalk *walk, const char *type, Chunk *chunk)
{
    while (chunk_next(walk, chunk))
        if (chunk_is(chunk, type))
            return true;
    return false;
}

bool chunk_is(const Chunk *chunk, const char *type)
{
    return memcmp(chunk->type, type, CHUNK_TYPE_SIZE) == 0;
}

bool chunk_is_critical(const Chunk *chunk)
{
    return !(chunk->type[0] & LOWER_CASE_BIT);
}

bool chunk_is_intact(const Chunk *chunk)
{
    Bytes data = chunk->data;
    return !chunk->cut_short &&
           checksum(chunk->whole.data, data.size) == load_be32(data.data + data.size);
}

void chunk_seal(uint8_t *start, const char *type, size_t size)
{
    store_be32(start, (uint32_t)size);
    memcpy(start + CHUNK_TYPE_AT, type, CHUNK_TYPE_SIZE);
    store_be32(start + CHUNK_HEAD_SIZE + size, checksum(start, size));
}

bool chunk_append_parts(Buffer *file, const char *type, const Bytes *parts, size_t count,
                        Error *err)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    if (!buffer_reserve(file, file->size + size + CHUNK_OVERHEAD, err))
        return false;

    uint8_t *start = file->data + file->size;
    uint8_t *at = start + CHUNK_HEAD_SIZE;
    for (size_t i = 0; i < count; i++)
        if (parts[i].size)
            at = mempcpy(at, parts[i].data, parts[i].size);
    chunk_seal(start, type, size);
    file->size += size + CHUNK_OVERHEAD;
    return true;
}

bool chunk_append(Buffer *file, const char *type, const void *data, size_t size, Error *err)
{
    return chunk_append_parts(file, type, &(Bytes){data, size}, 1, err);
}
