/* Gathers the rows, and compresses them only when all are in, so that the file does not depend on
 * the bands that they came in. */
#include <string.h>

#include "codec/png/chunk.h"
#include "codec/png/compressor.h"
#include "codec/png/head.h"
#include "codec/png/png_codec.h"

/* Some readers hold a whole chunk in memory, and refuse one of 8 MB. */
enum { MAX_DATA_CHUNK = 4 << 20 };

typedef struct {
    Compressor compressor;
    Buffer file;
    int next_row;
} PngEncoder;

static void release(void *state)
{
    PngEncoder *encoder = state;
    compressor_free(&encoder->compressor);
    buffer_free(&encoder->file);
}

static size_t count_chunks(size_t stream_size)
{
    return (stream_size - 1) / MAX_DATA_CHUNK + 1;
}

/* For the IDAT chunks and IEND. */
static size_t body_room(Shape shape)
{
    size_t stream_room = compressor_room(shape);
    return size_add(stream_room, (count_chunks(stream_room) + 1) * CHUNK_OVERHEAD);
}

static size_t memory_needed(const Target *target)
{
    return size_add(compressor_memory(target->options->compression, target->shape),
                    body_room(target->shape));
}

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    PngEncoder *encoder = state;
    Shape shape = target->shape;
    Buffer *file = &encoder->file;
    encoder->next_row = 0;
    file->size = 0;
    return head_write(file, shape, metadata, err) &&
           buffer_reserve(file, size_add(file->size, body_room(shape)), err) &&
           compressor_start(&encoder->compressor, target->options->compression, shape, err);
}

static bool take_rows(void *state, const Image *rows, Error *err)
{
    PngEncoder *encoder = state;
    const Image *picture = &encoder->compressor.picture;
    if (rows->shape.height > picture->shape.height - encoder->next_row)
        return error_set(err, ERR_OUTPUT, "more rows than the PNG has room for");
    for (int y = 0; y < rows->shape.height; y++)
        memcpy(image_row(picture, encoder->next_row++), image_row(rows, y),
               (size_t)shape_row_bytes(picture->shape));
    return true;
}

/* The stream lies where the first chunk's data belongs. Its later parts move up, the last first. */
static size_t split_into_chunks(uint8_t *body, size_t stream_size)
{
    size_t count = count_chunks(stream_size);
    for (size_t i = count; i-- > 0;) {
        size_t offset = i * MAX_DATA_CHUNK, size = min_size(MAX_DATA_CHUNK, stream_size - offset);
        uint8_t *chunk = body + offset + i * CHUNK_OVERHEAD;
        if (i > 0)
            memmove(chunk + CHUNK_HEAD_SIZE, body + CHUNK_HEAD_SIZE + offset, size);
        chunk_seal(chunk, "IDAT", size);
    }
    return stream_size + count * CHUNK_OVERHEAD;
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    PngEncoder *encoder = state;
    uint8_t *body = encoder->file.data + encoder->file.size;
    size_t stream_size = compressor_finish(&encoder->compressor, body + CHUNK_HEAD_SIZE);
    if (!stream_size)
        return error_set(err, ERR_OUTPUT, "libdeflate could not compress the picture");
    encoder->file.size += split_into_chunks(body, stream_size);
    if (!chunk_append(&encoder->file, "IEND", NULL, 0, err))
        return false;
    *file = buffer_bytes(&encoder->file);
    return true;
}

const FormatEncoder png_encoder = {
    .state = {sizeof(PngEncoder), release},
    .metadata_room = &png_metadata_room,
    .memory = memory_needed,
    .start = start_picture,
    .rows = take_rows,
    .finish = finish_picture,
};
