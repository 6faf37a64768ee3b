/* Gathers the rows, and compresses them only when all are in, so that the file does not depend on
 * the bands that they came in. */
#include <string.h>

#include "codec/palette/indexer.h"
#include "codec/png/chunk.h"
#include "codec/png/compressor.h"
#include "codec/png/head.h"
#include "codec/png/png_codec.h"

typedef struct {
    Compressor compressor;
    Indexer indexer;             /* takes the rows first, if the colours are limited */
    const StoredSamples *stored; /* NULL unless they need `gathered`, which then takes the rows */
    StoredPicture gathered;
    Buffer file;
    Shape shape;
    WriteOptions options;
    const Metadata *metadata;
    int next_row;
} PngEncoder;

static void release(void *state)
{
    PngEncoder *encoder = state;
    compressor_free(&encoder->compressor);
    indexer_free(&encoder->indexer);
    buffer_free(&encoder->gathered.bytes);
    buffer_free(&encoder->file);
}

/* For the IDAT chunks and IEND. */
static size_t body_room(Shape shape)
{
    size_t stream_room = compressor_room(shape);
    return size_add(stream_room, body_overhead(stream_room));
}

static size_t memory_needed(const Target *target)
{
    const WriteOptions *options = target->options;
    Shape shape = target->shape;
    size_t indexer = options->colors ? indexer_memory(shape, options->colors) : 0;
    if (!stored_is_plain(&target->source->stored))
        indexer = size_mul(shape_pixels(shape), (size_t)shape.channels);
    if (options->colors)
        shape.channels = 1;
    return size_add(indexer,
                    size_add(compressor_memory(options->compression, shape), body_room(shape)));
}

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    PngEncoder *encoder = state;
    encoder->shape = target->shape;
    encoder->options = *target->options;
    encoder->metadata = metadata;
    encoder->next_row = 0;
    encoder->stored = stored_is_plain(&target->source->stored) ? NULL : &target->source->stored;
    if (encoder->stored)
        return stored_start(&encoder->gathered, encoder->stored, target->shape, err);
    if (encoder->options.colors)
        return indexer_start(&encoder->indexer, target->shape, err);
    return compressor_start(&encoder->compressor, encoder->options.compression, target->shape, err);
}

static bool compress_rows(PngEncoder *encoder, const Image *rows, Error *err)
{
    const Image *picture = &encoder->compressor.picture;
    if (rows->shape.height > picture->shape.height - encoder->next_row)
        return error_set(err, ERR_OUTPUT, "more rows than the PNG has room for");
    for (int y = 0; y < rows->shape.height; y++)
        memcpy(image_row(picture, encoder->next_row++), image_row(rows, y),
               (size_t)shape_row_bytes(picture->shape));
    return true;
}

static bool take_rows(void *state, const Image *rows, Error *err)
{
    PngEncoder *encoder = state;
    if (encoder->stored) {
        stored_add_rows(&encoder->gathered, rows);
        return true;
    }
    return encoder->options.colors ? indexer_rows(&encoder->indexer, rows, err)
                                   : compress_rows(encoder, rows, err);
}

/* PNG filters packed rows as if each byte were a gray pixel. */
static bool compress_indices(PngEncoder *encoder, const IndexedPicture *indexed, Error *err)
{
    Shape shape = {(int)packed_row_size(indexed->width, indexed->depth), indexed->height, 1};
    Image rows = {(uint8_t *)indexed->rows, indexed->stride, shape};
    return compressor_start(&encoder->compressor, encoder->options.compression, shape, err) &&
           compress_rows(encoder, &rows, err);
}

/* The stream lies where the first chunk's data belongs. Its later parts move up, the last first. */
static size_t split_into_chunks(uint8_t *body, size_t stream_size)
{
    size_t count = count_data_chunks(stream_size);
    for (size_t i = count; i-- > 0;) {
        size_t offset = i * MAX_DATA_CHUNK, size = min_size(MAX_DATA_CHUNK, stream_size - offset);
        uint8_t *chunk = body + offset + i * CHUNK_OVERHEAD;
        if (i > 0)
            memmove(chunk + CHUNK_HEAD_SIZE, body + CHUNK_HEAD_SIZE + offset, size);
        chunk_seal(chunk, "IDAT", size);
    }
    return stream_size + count * CHUNK_OVERHEAD;
}

static bool write_body(PngEncoder *encoder, bool is_bilevel, Error *err)
{
    Buffer *file = &encoder->file;
    Compressor *compressor = &encoder->compressor;
    if (!buffer_reserve(file, size_add(file->size, body_room(compressor->picture.shape)), err))
        return false;
    uint8_t *body = file->data + file->size;
    size_t stream_size = compressor_finish(compressor, is_bilevel, body + CHUNK_HEAD_SIZE);
    if (!stream_size)
        return error_set(err, ERR_OUTPUT, "libdeflate could not compress the picture");
    file->size += split_into_chunks(body, stream_size);
    return chunk_append(file, "IEND", NULL, 0, err);
}

static bool write_plain(PngEncoder *encoder, Error *err)
{
    return head_write(&encoder->file, encoder->shape, encoder->metadata, err) &&
           write_body(encoder, false, err);
}

static bool write_indexed(PngEncoder *encoder, Error *err)
{
    IndexedPicture indexed;
    return indexer_finish(&encoder->indexer, encoder->options.colors, &indexed, err) &&
           compress_indices(encoder, &indexed, err) &&
           head_write_indexed(&encoder->file, &indexed, encoder->metadata, err) &&
           write_body(encoder, indexed.depth == 1, err);
}

static bool write_stored(PngEncoder *encoder, Error *err)
{
    const StoredPicture *picture = &encoder->gathered;
    Buffer *file = &encoder->file;
    return compressor_start(&encoder->compressor, encoder->options.compression,
                            picture->packed.shape, err) &&
           compress_rows(encoder, &picture->packed, err) &&
           (encoder->stored->palette.count
                ? head_write_indexed(file, &picture->indexed, encoder->metadata, err)
                : head_write_stored(file, encoder->shape, encoder->stored, encoder->metadata,
                                    err)) &&
           write_body(encoder, encoder->stored->depth == 1, err);
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    PngEncoder *encoder = state;
    bool ok = encoder->stored           ? write_stored(encoder, err)
              : encoder->options.colors ? write_indexed(encoder, err)
                                        : write_plain(encoder, err);
    *file = buffer_bytes(&encoder->file);
    return ok;
}

/* Only the pixels can tell whether limited colours come to black and white. A gray picture's may.
 */
static Encoding describe(const Target *target)
{
    const WriteOptions *options = target->options;
    if (options->compression != QUICK_EFFORT || !stored_is_plain(&target->source->stored) ||
        (options->colors && target->shape.channels > 1))
        return (Encoding){.kind = ENCODING_NONE};
    return (Encoding){.kind = options->colors ? ENCODING_BILEVEL_PNG : ENCODING_PNG};
}

static bool write_head(void *state, const Target *target, const Metadata *metadata, Bytes *head,
                       Error *err)
{
    Buffer *file = &((PngEncoder *)state)->file;
    Shape shape = target->shape;
    IndexedPicture bilevel = {.width = shape.width, .height = shape.height, .depth = 1};
    bool ok = target->options->colors ? head_write_indexed(file, &bilevel, metadata, err)
                                      : head_write(file, shape, metadata, err);
    *head = buffer_bytes(file);
    return ok;
}

const FormatEncoder png_encoder = {
    .state = {sizeof(PngEncoder), release},
    .metadata_room = &png_metadata_room,
    .memory = memory_needed,
    .start = start_picture,
    .rows = take_rows,
    .finish = finish_picture,
    .describe = describe,
    .head = write_head,
};
