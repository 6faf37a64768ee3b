/* From a PNG's ancillary chunks to Metadata. */
#include <string.h>
#include <strings.h>

#include "codec/metadata/exif.h"
#include "codec/png/png_codec.h"
#include "codec/png/text.h"
#include "core/byte_order.h"

enum { DENSITY_SIZE = 9, DENSITY_UNIT_AT = 8, LAST_RENDERING_INTENT = 3 };

static const struct {
    const char *type;
    size_t size;
} colour_chunks[] = {{"gAMA", 4}, {"cHRM", 32}, {"sRGB", 1}, {"cICP", 4}};

typedef struct {
    unsigned keep;
    Metadata *metadata;
    Warnings *warnings;
    TextReader texts;
    bool seen_exif, seen_colour[COUNT(colour_chunks)];
} MetadataReader;

static bool keeps(const MetadataReader *reader, unsigned parts)
{
    return (reader->keep & parts) == parts;
}

static bool leave_out(MetadataReader *reader, const Chunk *chunk)
{
    warnings_add(reader->warnings, "damaged %s chunk ignored", chunk->type);
    return true;
}

static bool set_once(Buffer *part, Bytes bytes, Error *err)
{
    return part->size || buffer_append_bytes(part, bytes, err);
}

static bool read_density(MetadataReader *reader, const Chunk *chunk)
{
    const uint8_t *data = chunk->data.data;
    if (chunk->data.size != DENSITY_SIZE || !chunk_is_intact(chunk) || data[DENSITY_UNIT_AT] > 1)
        return leave_out(reader, chunk);
    Density density = {data[DENSITY_UNIT_AT] ? DENSITY_PER_METRE : DENSITY_ASPECT, load_be32(data),
                       load_be32(data + sizeof(uint32_t))};
    if (density.x && density.y && density.x <= INT32_MAX && density.y <= INT32_MAX)
        reader->metadata->density = density;
    return true;
}

static bool has_valid_colour_values(const Chunk *chunk)
{
    if (chunk_is(chunk, "gAMA"))
        return load_be32(chunk->data.data) != 0;
    return !chunk_is(chunk, "sRGB") || chunk->data.data[0] <= LAST_RENDERING_INTENT;
}

static bool read_colour(MetadataReader *reader, const Chunk *chunk, size_t kind, Error *err)
{
    if (chunk->data.size != colour_chunks[kind].size || !chunk_is_intact(chunk) ||
        !has_valid_colour_values(chunk))
        return leave_out(reader, chunk);
    if (reader->seen_colour[kind])
        return true;
    reader->seen_colour[kind] = true;
    return buffer_append_bytes(&reader->metadata->png_colour, chunk->whole, err);
}

/* ImageMagick also copies each EXIF field to a text, such as "exif:GPSLatitude". */
static bool keeps_text(const MetadataReader *reader, const char *keyword)
{
    static const char exif_prefix[] = "exif:";
    bool is_exif = strncasecmp(keyword, exif_prefix, sizeof exif_prefix - 1) == 0;
    if (is_exif && (strcasestr(keyword, "Orientation") || strcasestr(keyword, "thumbnail")))
        return false; /* stale once the picture changes */
    bool is_position = strcasestr(keyword, "GPS") != NULL;
    return keeps(reader, KEEP_TEXT | (is_exif ? KEEP_EXIF : 0) | (is_position ? KEEP_GPS : 0));
}

static bool read_plain_text(MetadataReader *reader, const Chunk *chunk, const Text *text,
                            Error *err)
{
    if (!keeps_text(reader, text->keyword))
        return true;
    if (strcasecmp(text->keyword, COMMENT_KEYWORD) == 0 &&
        !set_once(&reader->metadata->comment, text->value, err))
        return false;
    return buffer_append_bytes(&reader->metadata->png_text, chunk->whole, err);
}

static bool read_text(MetadataReader *reader, const Chunk *chunk, Error *err)
{
    Metadata *metadata = reader->metadata;
    Text text;
    if (!text_read(&reader->texts, chunk, &text, err))
        return false;
    switch (text.kind) {
    case TEXT_PLAIN:
        return read_plain_text(reader, chunk, &text, err);
    case TEXT_PROFILE:
        return set_once(&metadata->profile, text.value, err);
    case TEXT_EXIF:
        return !keeps(reader, KEEP_EXIF) || set_once(&metadata->exif, text.value, err);
    case TEXT_XMP:
        return !keeps(reader, KEEP_XMP) || set_once(&metadata->xmp, text.value, err);
    case TEXT_OPAQUE:
        return !keeps(reader, KEEP_ALL) ||
               buffer_append_bytes(&metadata->png_text, chunk->whole, err);
    default:
        /* A text that was not wanted is not missed. */
        return !(reader->keep || chunk_is(chunk, "iCCP")) || leave_out(reader, chunk);
    }
}

/* The first eXIf chunk counts, even after EXIF in a text. */
static bool read_exif(MetadataReader *reader, const Chunk *chunk, Error *err)
{
    Bytes exif = exif_without_label(chunk->data);
    if (!keeps(reader, KEEP_EXIF) || reader->seen_exif || !exif.size)
        return true;
    if (!chunk_is_intact(chunk))
        return leave_out(reader, chunk);
    reader->seen_exif = true;
    reader->metadata->exif.size = 0;
    return buffer_append_bytes(&reader->metadata->exif, exif, err);
}

static bool read_chunk(MetadataReader *reader, const Chunk *chunk, Error *err)
{
    if (chunk_has_text(chunk))
        return read_text(reader, chunk, err);
    if (chunk_is(chunk, "pHYs"))
        return read_density(reader, chunk);
    if (chunk_is(chunk, "eXIf"))
        return read_exif(reader, chunk, err);
    for (size_t kind = 0; kind < COUNT(colour_chunks); kind++)
        if (chunk_is(chunk, colour_chunks[kind].type))
            return read_colour(reader, chunk, kind, err);
    return true;
}

bool png_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                       Error *err)
{
    MetadataReader reader = {.keep = keep, .metadata = metadata, .warnings = warnings};
    ChunkWalk walk = chunk_walk(probe->file);
    bool ok = true;
    for (Chunk chunk; ok && chunk_next(&walk, &chunk);)
        ok = read_chunk(&reader, &chunk, err);
    text_reader_free(&reader.texts);
    return ok;
}
