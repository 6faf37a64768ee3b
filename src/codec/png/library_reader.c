#include <png.h>
#include <string.h>

#include "codec/png/reader.h"
#include "core/byte_order.h"

/* libpng keeps two rows of up to eight bytes a pixel, and zlib its window. */
enum { LIBRARY_BYTES_A_COLUMN = 2 * 8, LIBRARY_FIXED_BYTES = 64 << 10 };

static bool feed_optional_chunk(Feed *feed, const char *type, Bytes data, Error *err)
{
    return !data.size || chunk_append(&feed->head, type, data.data, data.size, err);
}

static bool feed_start(Feed *feed, const Layout *layout, Error *err)
{
    feed->head.size = 0;
    if (!buffer_append(&feed->head, layout->file.data, SIGNATURE_SIZE, err) ||
        !chunk_append(&feed->head, "IHDR", layout->header.data, layout->header.size, err) ||
        !feed_optional_chunk(feed, "PLTE", layout->palette, err) ||
        !feed_optional_chunk(feed, "tRNS", layout->transparency, err))
        return false;
    *feed = (Feed){
        .head = feed->head, .walk = chunk_walk(layout->file), .queue = {buffer_bytes(&feed->head)}};
    return true;
}

/* A chunk that is cut short is passed off as a shorter one. Checksums are checked elsewhere. */
static bool feed_next_chunk(Feed *feed)
{
    static const uint8_t unread_checksum[CHUNK_CHECKSUM_SIZE] = {0};
    Chunk chunk;
    if (!chunk_find(&feed->walk, "IDAT", &chunk))
        return false;
    memcpy(feed->chunk_head, chunk.whole.data, CHUNK_HEAD_SIZE);
    store_be32(feed->chunk_head, (uint32_t)chunk.data.size);
    feed->queue[0] = (Bytes){feed->chunk_head, CHUNK_HEAD_SIZE};
    feed->queue[1] = chunk.data;
    feed->queue[2] = (Bytes){unread_checksum, CHUNK_CHECKSUM_SIZE};
    return true;
}

static bool feed_read(Feed *feed, uint8_t *to, size_t size)
{
    do {
        for (size_t i = 0; i < COUNT(feed->queue); i++) {
            Bytes *part = &feed->queue[i];
            size_t taken = min_size(size, part->size);
            if (!taken)
                continue;
            to = mempcpy(to, part->data, taken);
            *part = (Bytes){part->data + taken, part->size - taken};
            size -= taken;
        }
    } while (size && feed_next_chunk(feed));
    return size == 0;
}

static void on_read(png_structp png, png_bytep to, size_t size)
{
    LibraryReader *reader = png_get_io_ptr(png);
    if (!feed_read(&reader->feed, to, size))
        png_error(png, "Not enough image data");
}

/* libpng tells its failures apart only by their text. */
static void on_error(png_structp png, png_const_charp message)
{
    LibraryReader *reader = png_get_error_ptr(png);
    reader->out_of_data = strstr(message, "Not enough image data") != NULL;
    if (strstr(message, "memory"))
        error_out_of_memory(&reader->failure);
    else
        error_set(&reader->failure, ERR_INPUT, "damaged PNG: %s", message);
    png_longjmp(png, 1);
}

/* After the last row, libpng only warns of a wrong checksum in the compressed stream. */
static void on_warning(png_structp png, png_const_charp message)
{
    LibraryReader *reader = png_get_error_ptr(png);
    if (strstr(message, "incorrect data check"))
        on_error(png, message);
    warnings_add(reader->warnings, "%s", message);
}

/* libpng reads on to the stream's end before it returns the last row. If that fails, only this
 * count tells that the picture was complete. */
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libpng's
static void on_row(png_structp png, png_row_infop info, png_bytep row)
{
    (void)info;
    (void)row;
    LibraryReader *reader = png_get_io_ptr(png);
    reader->stored_rows_decoded++;
}

static int count_stored_rows(const Layout *layout)
{
    if (!layout->interlaced)
        return layout->shape.height;
    int rows = 0;
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        if (PNG_PASS_COLS(layout->shape.width, pass))
            rows += PNG_PASS_ROWS(layout->shape.height, pass);
    return rows;
}

static void close_library(LibraryReader *reader)
{
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
}

static void read_info(LibraryReader *reader)
{
    png_structp png = reader->png;
    png_set_read_fn(png, reader, on_read);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_user_limits(png, MAX_SIDE, MAX_SIDE);
    png_set_chunk_malloc_max(png, 0); /* which would also limit an IDAT chunk */
    png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON); /* some files understate it */
    png_read_info(png, reader->info);
    if (reader->layout->is_as_stored) {
        png_set_packing(png);
    } else {
        png_set_expand(png);
        png_set_scale_16(png);
    }
    png_set_interlace_handling(png);
    png_set_read_user_transform_fn(png, on_row);
    png_read_update_info(png, reader->info);
    if (png_get_rowbytes(png, reader->info) != (size_t)shape_row_bytes(reader->layout->shape))
        png_error(png, "its chunks contradict one another");
}

static void read_row(LibraryReader *reader)
{
    png_read_row(reader->png, reader->pixels.data, NULL);
}

static uint8_t *whole_picture_row(const LibraryReader *reader, int y)
{
    return reader->pixels.data + (size_t)y * (size_t)shape_row_bytes(reader->layout->shape);
}

/* Where the later passes may be missing, each pixel also stands in for those still to come. */
static void read_passes(LibraryReader *reader)
{
    bool coarse = reader->allow_truncated;
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++) {
        for (int y = 0; y < reader->layout->shape.height; y++) {
            uint8_t *row = whole_picture_row(reader, y);
            png_read_row(reader->png, coarse ? NULL : row, coarse ? row : NULL);
        }
    }
}

static bool is_complete(const LibraryReader *reader)
{
    return reader->stored_rows_decoded == reader->stored_rows;
}

/* Whether the picture can go on although libpng has stopped. */
static bool survives_failure(LibraryReader *reader, Error *err)
{
    reader->stopped = true;
    if (!reader->out_of_data) {
        *err = reader->failure;
        return false;
    }
    if (is_complete(reader))
        warnings_add(reader->warnings, "PNG ends early, but its picture is complete");
    else if (reader->allow_truncated && reader->stored_rows_decoded)
        warnings_add(reader->warnings, "truncated PNG: part of the picture is missing");
    else
        return layout_lacks_data(reader->layout, err);
    return true;
}

static bool call_library(LibraryReader *reader, void (*step)(LibraryReader *), Error *err)
{
    if (setjmp(png_jmpbuf(reader->png)))
        return survives_failure(reader, err);
    step(reader);
    return true;
}

static size_t pixels_size(const Layout *layout)
{
    size_t row_size = size_mul((size_t)layout->shape.width, (size_t)layout->shape.channels);
    return size_mul(row_size, layout->interlaced ? (size_t)layout->shape.height : 1);
}

size_t library_reader_memory(const Layout *layout)
{
    size_t library = size_mul((size_t)layout->shape.width, LIBRARY_BYTES_A_COLUMN);
    return size_add(size_add(library, LIBRARY_FIXED_BYTES), pixels_size(layout));
}

bool library_reader_start(LibraryReader *reader, const Layout *layout, bool allow_truncated,
                          Warnings *warnings, Error *err)
{
    close_library(reader);
    *reader = (LibraryReader){.layout = layout,
                              .warnings = warnings,
                              .allow_truncated = allow_truncated,
                              .feed = reader->feed,
                              .pixels = reader->pixels,
                              .stored_rows = count_stored_rows(layout)};
    if (!feed_start(&reader->feed, layout, err) ||
        !buffer_reset(&reader->pixels, pixels_size(layout), err))
        return false;
    reader->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, on_error, on_warning);
    reader->info = png_create_info_struct(reader->png);
    if (!reader->info)
        return error_out_of_memory(err);
    if (!call_library(reader, read_info, err))
        return false;
    if (!layout->interlaced)
        return true;
    if (allow_truncated)
        memset(reader->pixels.data, 0, reader->pixels.size);
    return call_library(reader, read_passes, err);
}

const uint8_t *library_reader_row(LibraryReader *reader, int y, Error *err)
{
    if (reader->layout->interlaced)
        return whole_picture_row(reader, y);
    for (; reader->next_row <= y && !reader->stopped; reader->next_row++) {
        if (!call_library(reader, read_row, err))
            return NULL;
        if (reader->stopped && !is_complete(reader))
            memset(reader->pixels.data, 0, reader->pixels.size); /* for all the missing rows */
    }
    return reader->pixels.data;
}

bool library_reader_finish(LibraryReader *reader, Error *err)
{
    bool ok = library_reader_row(reader, reader->layout->shape.height - 1, err) != NULL;
    close_library(reader);
    return ok;
}

void library_reader_free(LibraryReader *reader)
{
    close_library(reader);
    buffer_free(&reader->pixels);
    buffer_free(&reader->feed.head);
}
