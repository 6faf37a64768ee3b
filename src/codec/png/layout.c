#include "codec/png/layout.h"

#include "core/byte_order.h"

enum { PALETTE_ENTRY_SIZE = 3, MAX_PALETTE_SIZE = 256 * PALETTE_ENTRY_SIZE };

/* `depths` is the sum of those allowed, which are powers of two. */
static const struct {
    int channels, depths;
} colour_types[] = {
    [COLOUR_GRAY] = {1, 1 | 2 | 4 | 8 | 16},
    [COLOUR_RGB] = {3, 8 | 16},
    [COLOUR_INDEXED] = {3, 1 | 2 | 4 | 8},
    [COLOUR_GRAY_ALPHA] = {2, 8 | 16},
    [COLOUR_RGBA] = {4, 8 | 16},
};

static bool wrong_checksum(const Chunk *chunk, Error *err)
{
    return error_set(err, ERR_INPUT, "damaged PNG: wrong checksum in its %s chunk", chunk->type);
}

static bool check_header(const uint8_t *header, Error *err)
{
    uint32_t width = load_be32(header + WIDTH_AT), height = load_be32(header + HEIGHT_AT);
    unsigned type = header[COLOUR_TYPE_AT];
    int depth = header[DEPTH_AT];
    if (width == 0 || height == 0 || width > INT32_MAX || height > INT32_MAX)
        return error_set(err, ERR_INPUT, "invalid PNG: its size is %ux%u", width, height);
    if (type >= COUNT(colour_types) || colour_types[type].channels == 0)
        return error_set(err, ERR_INPUT, "invalid PNG: unknown colour type %u", type);
    if (!(depth & colour_types[type].depths) || (depth & (depth - 1)))
        return error_set(err, ERR_INPUT, "invalid PNG: bit depth %d with colour type %u", depth,
                         type);
    if (header[COMPRESSION_AT] || header[FILTER_METHOD_AT] || header[INTERLACE_AT] > 1)
        return error_set(err, ERR_INPUT,
                         "invalid PNG: unknown compression, filter or interlace method");
    return true;
}

static bool read_header(ChunkWalk *walk, Layout *layout, Error *err)
{
    Chunk chunk;
    bool found = chunk_next(walk, &chunk);
    if (found && chunk_is(&chunk, "CgBI"))
        return error_set(err, ERR_INPUT, "Apple's CgBI variant of PNG is not supported");
    if (walk->state == WALK_AT_END_OF_FILE || (found && chunk.cut_short))
        return error_set(err, ERR_INPUT, "truncated PNG: it ends inside its header");
    if (!found || !chunk_is(&chunk, "IHDR") || chunk.data.size != HEADER_DATA_SIZE)
        return error_set(err, ERR_INPUT, "damaged PNG: it does not start with an IHDR chunk");
    if (!chunk_is_intact(&chunk))
        return wrong_checksum(&chunk, err);

    const uint8_t *header = chunk.data.data;
    if (!check_header(header, err))
        return false;
    layout->header = chunk.data;
    layout->depth = header[DEPTH_AT];
    layout->colour_type = (ColourType)header[COLOUR_TYPE_AT];
    layout->interlaced = header[INTERLACE_AT];
    layout->shape = (Shape){(int)load_be32(header + WIDTH_AT), (int)load_be32(header + HEIGHT_AT),
                            colour_types[layout->colour_type].channels};
    return true;
}

static bool note_chunk(const Chunk *chunk, Layout *layout, Warnings *warnings, Error *err)
{
    if (chunk_is(chunk, "IDAT")) {
        layout->data_size += chunk->data.size;
    } else if (chunk_is(chunk, "PLTE")) {
        if (!layout->palette.size)
            layout->palette = chunk->data;
    } else if (chunk_is(chunk, "tRNS")) {
        if (!chunk_is_intact(chunk))
            warnings_add(warnings, "damaged tRNS chunk ignored");
        else if (!layout->transparency.size)
            layout->transparency = chunk->data;
    } else if (chunk_is(chunk, "fdAT")) {
        layout->animated = true;
    } else if (chunk_is_critical(chunk) && !layout->data_size && !chunk->cut_short &&
               !chunk_is(chunk, "IEND") && !chunk_is(chunk, "IHDR")) {
        if (!chunk_is_intact(chunk))
            return wrong_checksum(chunk, err);
        return error_set(err, ERR_INPUT, "PNG with a critical %s chunk is not supported",
                         chunk->type);
    }
    return true;
}

static bool settle_palette(Layout *layout, Error *err)
{
    size_t size = layout->palette.size;
    if (layout->colour_type != COLOUR_INDEXED)
        layout->palette.size = 0; /* only a suggestion */
    else if (size == 0 || size > MAX_PALETTE_SIZE || size % PALETTE_ENTRY_SIZE)
        return error_set(err, ERR_INPUT, "invalid PNG: its palette is missing or malformed");
    else
        layout->palette.size = min_size(size, (size_t)PALETTE_ENTRY_SIZE << layout->depth);
    return true;
}

/* tRNS holds an alpha for each palette entry, or the 16-bit samples of one transparent colour. */
static void settle_transparency(Layout *layout, Warnings *warnings)
{
    size_t size = layout->transparency.size;
    int channels = layout->shape.channels;
    if (size == 0)
        return;
    if (layout->colour_type == COLOUR_INDEXED) {
        layout->transparency.size = min_size(size, layout->palette.size / PALETTE_ENTRY_SIZE);
    } else if (has_alpha(channels) || size != (size_t)channels * sizeof(uint16_t)) {
        warnings_add(warnings, "invalid tRNS chunk ignored");
        layout->transparency.size = 0;
        return;
    }
    layout->shape.channels++;
}

bool layout_read(Bytes file, Layout *layout, Warnings *warnings, Error *err)
{
    *layout = (Layout){.file = file};
    ChunkWalk walk = chunk_walk(file);
    if (!read_header(&walk, layout, err))
        return false;
    for (Chunk chunk; chunk_next(&walk, &chunk);)
        if (!note_chunk(&chunk, layout, warnings, err))
            return false;
    layout->end = walk.state;
    if (walk.state == WALK_AT_END_CHUNK)
        layout->trailer = walk.rest;
    if (walk.skipped_bytes)
        warnings_add(warnings, "stray bytes between chunks ignored");
    if (!layout->data_size)
        return layout_lacks_data(layout, err);
    if (!settle_palette(layout, err))
        return false;
    settle_transparency(layout, warnings);
    return true;
}

void layout_follow(Layout *layout, const StoredSamples *stored)
{
    layout->is_as_stored = stored->depth > 0;
    if (layout->is_as_stored)
        layout->shape.channels = stored_channels_of(stored);
}

bool layout_verify(const Layout *layout, Error *err)
{
    ChunkWalk walk = chunk_walk(layout->file);
    for (Chunk chunk; chunk_next(&walk, &chunk);)
        if (chunk_is_critical(&chunk) && !chunk.cut_short && !chunk_is_intact(&chunk))
            return wrong_checksum(&chunk, err);
    return true;
}

bool layout_lacks_data(const Layout *layout, Error *err)
{
    if (layout->end == WALK_AT_GARBAGE)
        return error_set(err, ERR_INPUT,
                         "damaged PNG: its chunks break off before the picture is complete");
    return error_set(err, ERR_INPUT, "truncated PNG: %s",
                     layout->data_size ? "picture data is missing" : "it has no picture data");
}
