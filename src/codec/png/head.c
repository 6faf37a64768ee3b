#include "codec/png/head.h"

#include <libdeflate.h>
#include <string.h>

#include "codec/png/layout.h"
#include "codec/png/text.h"
#include "codec/sniff.h"
#include "core/byte_order.h"
#include "core/utf8.h"

enum { PROFILE_LEVEL = 6 };

const MetadataRoom png_metadata_room = {.exif = SIZE_MAX, .xmp = SIZE_MAX, .comment = SIZE_MAX};

/* A string literal's bytes, with the zero that ends it. */
#define WITH_ZERO(literal) ((Bytes){(const uint8_t *)(literal), sizeof(literal)})
/* The keyword, then: not compressed, method 0, no language and no translated keyword. */
#define INTERNATIONAL(keyword) WITH_ZERO(keyword "\0\0\0\0")

static bool write_header(Buffer *file, Shape shape, int depth, ColourType type, Error *err)
{
    uint8_t header[HEADER_DATA_SIZE] = {
        [DEPTH_AT] = (uint8_t)depth, [COLOUR_TYPE_AT] = (uint8_t)type};
    store_be32(header + WIDTH_AT, (uint32_t)shape.width);
    store_be32(header + HEIGHT_AT, (uint32_t)shape.height);
    file->size = 0;
    return buffer_append_bytes(file, PNG_SIGNATURE, err) &&
           chunk_append(file, "IHDR", header, sizeof header, err);
}

static bool write_palette(Buffer *file, const Palette *palette, Error *err)
{
    uint8_t colours[MAX_COLOURS][3], alphas[MAX_COLOURS];
    for (int i = 0; i < palette->count; i++) {
        memcpy(colours[i], palette->colours[i], sizeof colours[i]);
        alphas[i] = palette->colours[i][3];
    }
    size_t count = (size_t)palette->count, alpha_count = (size_t)palette_alpha_count(palette);
    return (!count || chunk_append(file, "PLTE", colours, count * sizeof colours[0], err)) &&
           (!alpha_count || chunk_append(file, "tRNS", alphas, alpha_count, err));
}

static bool write_text(Buffer *file, const char *type, Bytes heading, Bytes value, Error *err)
{
    Bytes parts[] = {heading, value};
    return !value.size || chunk_append_parts(file, type, parts, COUNT(parts), err);
}

static bool write_profile(Buffer *file, Bytes profile, Error *err)
{
    if (!profile.size)
        return true;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(PROFILE_LEVEL);
    if (!compressor)
        return error_out_of_memory(err);
    Buffer packed = {0};
    bool ok = buffer_reset(&packed, libdeflate_zlib_compress_bound(compressor, profile.size), err);
    if (ok) {
        packed.size = libdeflate_zlib_compress(compressor, profile.data, profile.size, packed.data,
                                               packed.size);
        ok = write_text(file, "iCCP", WITH_ZERO("ICC profile\0"), buffer_bytes(&packed), err);
    }
    buffer_free(&packed);
    libdeflate_free_compressor(compressor);
    return ok;
}

/* A file may not have both a profile and an sRGB chunk, and it is the profile that counts. */
static bool write_colour(Buffer *file, const Metadata *metadata, Bytes profile, Error *err)
{
    ChunkWalk walk = {.rest = buffer_bytes(&metadata->png_colour)};
    for (Chunk chunk; chunk_next(&walk, &chunk);) {
        bool overruled = profile.size && chunk_is(&chunk, "sRGB");
        if (!overruled && !buffer_append_bytes(file, chunk.whole, err))
            return false;
    }
    return write_profile(file, profile, err);
}

static bool write_density(Buffer *file, Density density, Error *err)
{
    if (!density.x || !density.y)
        return true;
    density = density_in_unit(density, DENSITY_PER_METRE);
    uint8_t data[2 * sizeof(uint32_t) + 1];
    store_be32(data, density.x);
    store_be32(data + sizeof(uint32_t), density.y);
    data[2 * sizeof(uint32_t)] = density.unit == DENSITY_PER_METRE;
    return chunk_append(file, "pHYs", data, sizeof data, err);
}

static bool is_ascii(Bytes text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] >= 0x80)
            return false;
    return true;
}

/* A JPEG's comment is any bytes. PNG's is Latin-1 or UTF-8, without control characters. */
static bool write_comment(Buffer *file, Bytes comment, Error *err)
{
    enum { DELETE = 0x7f, LAST_LATIN1_CONTROL = 0x9f };
    if (!comment.size)
        return true;
    Buffer clean = {0};
    if (!buffer_reserve(&clean, comment.size, err))
        return false;
    bool needs_utf8 = !is_ascii(comment) && is_utf8(comment);
    for (size_t i = 0; i < comment.size; i++) {
        uint8_t byte = comment.data[i] == '\t' ? ' ' : comment.data[i];
        bool is_control = (byte < ' ' && byte != '\n') ||
                          (byte >= DELETE && byte <= (needs_utf8 ? DELETE : LAST_LATIN1_CONTROL));
        if (!is_control)
            clean.data[clean.size++] = byte;
    }
    Bytes heading = needs_utf8 ? INTERNATIONAL(COMMENT_KEYWORD) : WITH_ZERO(COMMENT_KEYWORD);
    bool ok = write_text(file, needs_utf8 ? "iTXt" : "tEXt", heading, buffer_bytes(&clean), err);
    buffer_free(&clean);
    return ok;
}

static bool write_texts(Buffer *file, const Metadata *metadata, Error *err)
{
    Bytes xmp = buffer_bytes(&metadata->xmp);
    while (xmp.size && xmp.data[xmp.size - 1] == '\0') /* some cameras end the packet so */
        xmp.size--;
    if (!write_text(file, "iTXt", INTERNATIONAL(XMP_KEYWORD), xmp, err))
        return false;
    if (metadata->texts.size)
        return buffer_append_bytes(file, buffer_bytes(&metadata->texts), err);
    return write_comment(file, buffer_bytes(&metadata->comment), err);
}

static bool write_other_metadata(Buffer *file, const Metadata *metadata, Error *err)
{
    const Buffer *exif = &metadata->exif;
    return write_density(file, metadata->density, err) &&
           (!exif->size || chunk_append(file, "eXIf", exif->data, exif->size, err)) &&
           write_texts(file, metadata, err) &&
           buffer_append_bytes(file, buffer_bytes(&metadata->unknown), err);
}

bool head_write_stored(Buffer *file, Shape shape, const StoredSamples *stored,
                       const Metadata *metadata, Error *err)
{
    static const ColourType types[] = {COLOUR_GRAY, COLOUR_GRAY_ALPHA, COLOUR_RGB, COLOUR_RGBA};
    Bytes key = stored->png_key;
    return write_header(file, shape, stored->depth, types[stored->samples - 1], err) &&
           write_colour(file, metadata, buffer_bytes(&metadata->profile), err) &&
           (!key.size || chunk_append(file, "tRNS", key.data, key.size, err)) &&
           write_other_metadata(file, metadata, err);
}

bool head_write(Buffer *file, Shape shape, const Metadata *metadata, Error *err)
{
    StoredSamples plain = {.depth = 8, .samples = shape.channels};
    return head_write_stored(file, shape, &plain, metadata, err);
}

bool head_write_indexed(Buffer *file, const IndexedPicture *picture, const Metadata *metadata,
                        Error *err)
{
    Shape shape = {picture->width, picture->height, 1};
    ColourType type = picture->palette.count ? COLOUR_INDEXED : COLOUR_GRAY;
    Buffer profile = {0};
    bool ok = buffer_append_bytes(&profile, buffer_bytes(&metadata->profile), err) &&
              indexed_fit_profile(picture, &profile, err) &&
              write_header(file, shape, picture->depth, type, err) &&
              write_colour(file, metadata, buffer_bytes(&profile), err) &&
              write_palette(file, &picture->palette, err) &&
              write_other_metadata(file, metadata, err);
    buffer_free(&profile);
    return ok;
}
