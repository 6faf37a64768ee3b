/* Gathers a page's rows, since only the last of them tells whether it is black and white. */
#include "codec/metadata/exif.h"
#include "codec/palette/indexer.h"
#include "codec/tiff/directory.h"
#include "codec/tiff/tiff_codec.h"
#include "core/byte_order.h"
#include "core/bytes.h"

enum { DIRECTORY_ROOM = 16 << 10 };

typedef struct {
    Indexer indexer;
    bool is_stored; /* so that `gathered` takes the rows in its place */
    StoredPicture gathered;
    StripWriter strip_writer;
    TiffOutput output;
    Metadata metadata;
    Page page;
    int colors;
} TiffEncoder;

static const MetadataRoom metadata_room = {
    .exif = SIZE_MAX, .xmp = SIZE_MAX, .photoshop = SIZE_MAX};

static void release(void *state)
{
    TiffEncoder *encoder = state;
    indexer_free(&encoder->indexer);
    buffer_free(&encoder->gathered.bytes);
    strips_free(&encoder->strip_writer);
    buffer_free(&encoder->output.bytes);
    buffer_free(&encoder->output.values);
    metadata_free(&encoder->metadata);
}

static size_t memory_needed(const Target *target)
{
    Shape shape = target->shape;
    return indexer_memory(shape, target->options->colors) +
           strips_memory(shape, target->options->compression) + strips_room(shape) + DIRECTORY_ROOM;
}

static bool copy_metadata(const Target *target, const Metadata *from, Metadata *to, Error *err)
{
    metadata_clear(to);
    /* A TIFF's own fractions are exact, and may be a microscope's scale. */
    bool has_own_density =
        target->source->format == target->format &&
        exif_value(buffer_bytes(&from->exif), EXIF_IN_MAIN, EXIF_X_RESOLUTION).size;
    if (!has_own_density || target->options->density)
        to->density = from->density;
    to->omissions = from->omissions;
    return buffer_append_bytes(&to->profile, buffer_bytes(&from->profile), err) &&
           buffer_append_bytes(&to->exif, buffer_bytes(&from->exif), err) &&
           buffer_append_bytes(&to->xmp, buffer_bytes(&from->xmp), err) &&
           buffer_append_bytes(&to->photoshop, buffer_bytes(&from->photoshop), err);
}

/* The file takes the byte order of its EXIF, whose values then stay as they are. That of later
 * pages has their source's order. */
static bool wants_big_endian(const Target *target, const Metadata *metadata)
{
    const Probe *source = target->source;
    Bytes model = source->page.count > 1 ? source->file : buffer_bytes(&metadata->exif);
    return bytes_start_with(model, LITERAL("MM"));
}

static bool start_rows(TiffEncoder *encoder, const Target *target, Error *err)
{
    const StoredSamples *stored = &target->source->stored;
    encoder->is_stored = stored->depth > 0;
    if (!encoder->is_stored)
        return indexer_start(&encoder->indexer, target->shape, err);
    if (stored->png_key.size || palette_alpha_count(&stored->palette))
        warnings_add(target->warnings, "TIFF cannot say which labels are transparent");
    StoredSamples opaque = stored_indices(&stored->palette, stored->depth, false);
    return stored_start(&encoder->gathered, &opaque, target->shape, err);
}

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    TiffEncoder *encoder = state;
    Buffer *file = &encoder->output.bytes;
    encoder->page = target->source->page;
    encoder->colors = target->options->colors;
    if (encoder->page.index == 0 &&
        !directory_start_file(&encoder->output, wants_big_endian(target, metadata), err))
        return false;
    size_t room = strips_room(target->shape) + metadata_size(metadata) + metadata->photoshop.size;
    return buffer_reserve(file, file->size + room + DIRECTORY_ROOM, err) &&
           copy_metadata(target, metadata, &encoder->metadata, err) &&
           start_rows(encoder, target, err) &&
           strips_start(&encoder->strip_writer, target->options->compression, err);
}

static bool take_rows(void *state, const Image *rows, Error *err)
{
    TiffEncoder *encoder = state;
    if (!encoder->is_stored)
        return indexer_rows(&encoder->indexer, rows, err);
    stored_add_rows(&encoder->gathered, rows);
    return true;
}

static bool write_stored_strips(TiffEncoder *encoder, Strips *strips, Error *err)
{
    StoredPicture *picture = &encoder->gathered;
    Buffer *file = &encoder->output.bytes;
    if (picture->indexed.depth == 8 && picture->indexed.palette.count == 0)
        return strips_of_pixels(&encoder->strip_writer, &picture->packed, file, strips, err);
    if (picture->indexed.depth == 16 && !encoder->output.big_endian)
        for (uint8_t *at = picture->bytes.data; at < picture->bytes.data + picture->bytes.size;
             at += 2)
            store_be16(at, load_le16(at));
    return strips_of_indices(&encoder->strip_writer, &picture->indexed, file, strips, err);
}

static bool write_strips(TiffEncoder *encoder, IndexedPicture *indexed, Strips *strips, Error *err)
{
    Indexer *indexer = &encoder->indexer;
    Buffer *file = &encoder->output.bytes;
    if (encoder->is_stored)
        return write_stored_strips(encoder, strips, err);
    if (!indexer->is_bilevel && !encoder->colors)
        return strips_of_pixels(&encoder->strip_writer, &indexer->picture, file, strips, err);
    return indexer_finish(indexer, encoder->colors, indexed, err) &&
           indexed_fit_profile(indexed, &encoder->metadata.profile, err) &&
           strips_of_indices(&encoder->strip_writer, indexed, file, strips, err);
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    TiffEncoder *encoder = state;
    IndexedPicture indexed;
    Strips strips;
    if (!write_strips(encoder, &indexed, &strips, err) ||
        !directory_write(&encoder->output, &strips, buffer_bytes(&encoder->strip_writer.sizes),
                         encoder->page, &encoder->metadata, err))
        return false;
    *file = buffer_bytes(&encoder->output.bytes);
    return true;
}

const FormatEncoder tiff_encoder = {
    .state = {sizeof(TiffEncoder), release},
    .metadata_room = &metadata_room,
    .memory = memory_needed,
    .start = start_picture,
    .rows = take_rows,
    .finish = finish_picture,
};
