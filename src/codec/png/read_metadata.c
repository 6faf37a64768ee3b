/* From a PNG's ancillary chunks to Metadata. */
#include <string.h>
#include <strings.h>

#include "codec/metadata/exif.h"
#include "codec/metadata/preview.h"
#include "codec/png/colour_chunks.h"
#include "codec/png/other_chunks.h"
#include "codec/png/png_codec.h"
#include "codec/png/text.h"
#include "codec/sniff.h"
#include "core/byte_order.h"

enum { DENSITY_SIZE = 9, DENSITY_UNIT_AT = 8 };

typedef struct {
    unsigned keep;
    Metadata *metadata;
    Warnings *warnings;
    TextReader texts;
    bool seen_exif, seen_colour[COLOUR_CHUNK_KINDS];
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

static bool lose(MetadataReader *reader, const Chunk *chunk, const char *name)
{
    note_loss(&reader->metadata->omissions, name);
    return leave_out(reader, chunk);
}

static bool set_once(Buffer *part, Bytes bytes, Error *err)
{
    return part->size || buffer_append_bytes(part, bytes, err);
}

static bool read_packet(MetadataReader *reader, Buffer *part, Bytes bytes, const char *second_name,
                        Error *err)
{
    if (part->size && bytes.size && !bytes_equal(buffer_bytes(part), bytes))
        omit_second(&reader->metadata->omissions, second_name);
    return set_once(part, bytes, err);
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

static bool read_colour(MetadataReader *reader, const Chunk *chunk, int kind, Error *err)
{
    if (!colour_chunk_is_sound(chunk))
        return leave_out(reader, chunk);
    if (reader->seen_colour[kind])
        return true;
    reader->seen_colour[kind] = true;
    return buffer_append_bytes(&reader->metadata->png_colour, chunk->whole, err);
}

static bool is_stale_field(const char *keyword)
{
    static const char *const words[] = {"Orientation", "thumbnail", "Dimension", "ImageWidth",
                                        "ImageLength"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasestr(keyword, words[i]))
            return true;
    return false;
}

/* ImageMagick also copies each EXIF field to a text, such as "exif:GPSLatitude". */
static bool keeps_text(const MetadataReader *reader, const char *keyword)
{
    static const char exif_prefix[] = "exif:";
    bool is_exif = strncasecmp(keyword, exif_prefix, sizeof exif_prefix - 1) == 0;
    if (is_exif && is_stale_field(keyword))
        return false;
    bool is_position = strcasestr(keyword, "GPS") != NULL;
    unsigned needs = KEEP_TEXT | (is_exif ? KEEP_EXIF : 0) | (is_position ? KEEP_GPS : 0);
    bool is_credit = strcasecmp(keyword, "Author") == 0 || strcasecmp(keyword, "Copyright") == 0;
    return keeps_whole(reader->keep, needs) || (is_credit && keeps(reader, KEEP_COPYRIGHT)) ||
           (strcasecmp(keyword, "Creation Time") == 0 && keeps(reader, KEEP_DATE));
}

/* Where a text has to go to reach another format. False if it cannot. */
static bool find_crossing_part(const MetadataReader *reader, const char *keyword, Buffer **part)
{
    Metadata *metadata = reader->metadata;
    bool keeps_fields = keeps(reader, KEEP_EXIF_EXCERPT);
    if (strcasecmp(keyword, COMMENT_KEYWORD) == 0)
        *part = &metadata->comment;
    else if (keeps_fields && strcasecmp(keyword, "Author") == 0)
        *part = &metadata->author;
    else if (keeps_fields && strcasecmp(keyword, "Copyright") == 0)
        *part = &metadata->rights;
    else
        return false;
    return (*part)->size == 0;
}

static bool read_plain_text(MetadataReader *reader, const Chunk *chunk, const Text *text,
                            Error *err)
{
    if (!keeps_text(reader, text->keyword))
        return true;
    Buffer *part = NULL;
    if (!find_crossing_part(reader, text->keyword, &part))
        reader->metadata->has_more_text = true;
    else if (!buffer_append_bytes(part, text->value, err))
        return false;
    return buffer_append_bytes(&reader->metadata->texts, chunk->whole, err);
}

static bool read_opaque_text(MetadataReader *reader, const Chunk *chunk, const Text *text,
                             Error *err)
{
    if (preview_is_within(text->value))
        warnings_add(reader->warnings, "a raw profile holds a preview of the picture as it was");
    reader->metadata->has_more_text = true;
    return buffer_append_bytes(&reader->metadata->texts, chunk->whole, err);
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
        return !keeps(reader, KEEP_EXIF) ||
               read_packet(reader, &metadata->exif, text.value, "EXIF", err);
    case TEXT_XMP:
        return !keeps(reader, KEEP_XMP) ||
               read_packet(reader, &metadata->xmp, text.value, "XMP", err);
    case TEXT_OPAQUE:
        return !keeps_whole(reader->keep, KEEP_ALL) || read_opaque_text(reader, chunk, &text, err);
    default:
        if (chunk_is(chunk, "iCCP"))
            return leave_out(reader, chunk);
        /* A text that was not wanted is not missed. */
        return !reader->keep || lose(reader, chunk, "damaged text");
    }
}

/* The first eXIf chunk counts, even after EXIF in a text. */
static bool read_exif(MetadataReader *reader, const Chunk *chunk, Error *err)
{
    Bytes exif = exif_without_label(chunk->data);
    Buffer *kept = &reader->metadata->exif;
    if (!keeps(reader, KEEP_EXIF) || !exif.size)
        return true;
    if (!chunk_is_intact(chunk))
        return lose(reader, chunk, "damaged EXIF");
    if (!read_packet(reader, kept, exif, "EXIF", err))
        return false;
    if (reader->seen_exif)
        return true;
    reader->seen_exif = true;
    kept->size = 0;
    return buffer_append_bytes(kept, exif, err);
}

static bool read_chunk(MetadataReader *reader, const Chunk *chunk, Error *err)
{
    if (chunk_has_text(chunk))
        return read_text(reader, chunk, err);
    if (chunk_is(chunk, "pHYs"))
        return read_density(reader, chunk);
    if (chunk_is(chunk, "eXIf"))
        return read_exif(reader, chunk, err);
    int kind = colour_chunk_kind(chunk);
    if (kind >= 0)
        return read_colour(reader, chunk, kind, err);
    return !keeps_whole(reader->keep, KEEP_ALL) ||
           png_read_other_chunk(chunk, reader->metadata, err);
}

bool png_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                       Error *err)
{
    MetadataReader reader = {.keep = keep, .metadata = metadata, .warnings = warnings};
    metadata->omissions.warnings = warnings; /* a comparison calls this directly */
    ChunkWalk walk = chunk_walk(probe->file);
    bool ok = true;
    for (Chunk chunk; ok && chunk_next(&walk, &chunk);)
        ok = read_chunk(&reader, &chunk, err);
    if (keeps_whole(keep, KEEP_ALL) && walk.state == WALK_AT_END_CHUNK)
        warn_of_trailer(warnings, sniff_trailer(walk.rest));
    text_reader_free(&reader.texts);
    return ok;
}
