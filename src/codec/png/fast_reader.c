#include <libdeflate.h>

#include "codec/png/filter.h"
#include "codec/png/reader.h"

/* A larger picture is left to libpng, which needs memory for only a few rows. */
enum { MAX_INFLATED_SIZE = 128 << 20 };

/* With a row of zeros above the picture. */
static size_t inflated_size(Shape shape)
{
    size_t row_size = size_add(size_mul((size_t)shape.width, (size_t)shape.channels), 1);
    return size_mul(row_size, (size_t)shape.height + 1);
}

bool fast_reader_may_take(const Layout *layout)
{
    bool needs_no_expanding = layout->is_as_stored
                                  ? layout->depth >= 8
                                  : layout->depth == 8 && layout->colour_type != COLOUR_INDEXED &&
                                        !layout->transparency.size;
    return needs_no_expanding && !layout->interlaced &&
           inflated_size(layout->shape) <= MAX_INFLATED_SIZE;
}

size_t fast_reader_memory(const Layout *layout)
{
    return fast_reader_may_take(layout) ? inflated_size(layout->shape) + layout->data_size : 0;
}

static bool join_stream(FastReader *reader, const Layout *layout, Bytes *stream, Error *err)
{
    ChunkWalk walk = chunk_walk(layout->file);
    size_t joined = 0;
    for (Chunk chunk; chunk_find(&walk, "IDAT", &chunk); joined += chunk.data.size) {
        if (chunk.data.size == layout->data_size) {
            *stream = chunk.data;
            return true;
        }
        if (!joined && !buffer_reset(&reader->stream, layout->data_size, err))
            return false;
        memcpy(reader->stream.data + joined, chunk.data.data, chunk.data.size);
    }
    *stream = buffer_bytes(&reader->stream);
    return true;
}

static bool has_known_filters(const Image *picture)
{
    for (int y = 0; y < picture->shape.height; y++)
        if (image_row(picture, y)[-1] >= FILTER_COUNT)
            return false;
    return true;
}

bool fast_reader_start(FastReader *reader, const Layout *layout, int width, bool *accepted,
                       Error *err)
{
    *accepted = false;
    if (!fast_reader_may_take(layout))
        return true;
    if (!reader->inflater && !(reader->inflater = libdeflate_alloc_decompressor()))
        return error_out_of_memory(err);
    Bytes stream;
    if (!join_stream(reader, layout, &stream, err) ||
        !buffer_reset(&reader->inflated, inflated_size(layout->shape), err))
        return false;

    size_t stride = filtered_row_size(layout->shape);
    uint8_t *rows = reader->inflated.data + stride;
    memset(reader->inflated.data, 0, stride);
    reader->picture = (Image){rows + 1, stride, layout->shape};
    reader->picture.shape.width = width;
    reader->rows_ready = 0;
    enum libdeflate_result result = libdeflate_zlib_decompress(
        reader->inflater, stream.data, stream.size, rows, reader->inflated.size - stride, NULL);
    *accepted = result == LIBDEFLATE_SUCCESS && has_known_filters(&reader->picture);
    return true;
}

/* Rows are unfiltered as they are needed, so that they are still in the cache when they are used.
 */
const uint8_t *fast_reader_row(FastReader *reader, int y)
{
    while (reader->rows_ready <= y) {
        int count = min_int(UNFILTER_GROUP, reader->picture.shape.height - reader->rows_ready);
        Image rows = image_band(&reader->picture, reader->rows_ready, count);
        unfilter_rows(&rows);
        reader->rows_ready += count;
    }
    return image_row(&reader->picture, y);
}

void fast_reader_free(FastReader *reader)
{
    buffer_free(&reader->stream);
    buffer_free(&reader->inflated);
    libdeflate_free_decompressor(reader->inflater);
}
