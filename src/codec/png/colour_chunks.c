#include "codec/png/colour_chunks.h"

#include "core/byte_order.h"

enum { GAMMA, PRIMARIES, SRGB, CODE_POINTS };
enum { LAST_RENDERING_INTENT = 3 };

static const struct {
    const char *type;
    size_t size;
} kinds[COLOUR_CHUNK_KINDS] = {
    [GAMMA] = {"gAMA", 4},
    [PRIMARIES] = {"cHRM", 32},
    [SRGB] = {"sRGB", 1},
    [CODE_POINTS] = {"cICP", 4},
};

int colour_chunk_kind(const Chunk *chunk)
{
    for (int kind = 0; kind < COLOUR_CHUNK_KINDS; kind++)
        if (chunk_is(chunk, kinds[kind].type))
            return kind;
    return -1;
}

bool colour_chunk_is_sound(const Chunk *chunk)
{
    int kind = colour_chunk_kind(chunk);
    if (kind < 0 || chunk->data.size != kinds[kind].size || !chunk_is_intact(chunk))
        return false;
    if (kind == GAMMA)
        return load_be32(chunk->data.data) != 0;
    return kind != SRGB || chunk->data.data[0] <= LAST_RENDERING_INTENT;
}

static Chromaticity load_chromaticity(const uint8_t *data, size_t index)
{
    return (Chromaticity){load_be32(data + 8 * index), load_be32(data + 8 * index + 4)};
}

void colour_chunk_note(const Chunk *chunk, ColourTags *tags)
{
    enum { MATRIX_AT = 2, FULL_RANGE_AT = 3 };
    if (!colour_chunk_is_sound(chunk))
        return;
    const uint8_t *data = chunk->data.data;
    int kind = colour_chunk_kind(chunk);
    tags->says_srgb |= kind == SRGB;
    if (kind == GAMMA && !tags->gamma)
        tags->gamma = load_be32(data);
    if (kind == PRIMARIES && !tags->primaries.white.y)
        tags->primaries = (Primaries){load_chromaticity(data, 0), load_chromaticity(data, 1),
                                      load_chromaticity(data, 2), load_chromaticity(data, 3)};
    /* A PNG holds RGB, so code points that name a matrix were meant for something else. */
    if (kind == CODE_POINTS && !tags->code_points.given && data[MATRIX_AT] == 0)
        tags->code_points = (CodePoints){true, data[0], data[1], !data[FULL_RANGE_AT]};
}
