/* Any bytes as a PNG's filtered rows. Both readers must find the same picture in them, and our
 * encoder must write that picture so that both read it back. The input starts with the width, the
 * channels and the effort. */
#include <libdeflate.h>

#include "codec/codec.h"
#include "codec/formats.h"
#include "codec/png/filter.h"
#include "codec/png/head.h"
#include "codec/png/quick_deflate.h"
#include "core/bytes.h"
#include "png_checks.h"

enum { SETTINGS_SIZE = 3, EFFORTS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const Metadata no_metadata = {0};

static void read_picture(Bytes file, Buffer *pixels)
{
    Layout layout;
    Warnings warnings = {0};
    Error err;
    REQUIRE(layout_read(file, &layout, &warnings, &err) && layout_verify(&layout, &err));
    REQUIRE(read_both_ways(&layout, false, pixels));
}

/* Through the quick coder, which so meets all sorts of bytes, in no more room than it asks for. */
static void wrap_rows(const uint8_t *data, Shape shape, Buffer *file)
{
    size_t stride = filtered_row_size(shape), size = stride * (size_t)shape.height;
    size_t room = quick_deflate_room(size);
    uint8_t *rows = malloc(size), *stream = malloc(room);
    REQUIRE(rows && stream);
    memcpy(rows, data, size);
    for (size_t at = 0; at < size; at += stride)
        rows[at] %= FILTER_COUNT;
    size_t stream_size = quick_deflate((Bytes){rows, size}, stream);
    if (!stream_size) {
        struct libdeflate_compressor *storer = libdeflate_alloc_compressor(0);
        REQUIRE(storer);
        stream_size = libdeflate_zlib_compress(storer, rows, size, stream, room);
        libdeflate_free_compressor(storer);
    }
    Error err;
    REQUIRE(head_write(file, shape, &no_metadata, &err));
    REQUIRE(stream_size && chunk_append(file, "IDAT", stream, stream_size, &err));
    free(rows);
    free(stream);
}

static void write_and_read_back(const Buffer *pixels, Shape shape, int effort)
{
    WriteOptions options = {.compression = effort};
    Image picture = {pixels->data, (size_t)shape_row_bytes(shape), shape};
    Bytes file;
    Error err;
    Target target = {.format = &format_png,
                     .options = &options,
                     .shape = shape,
                     .source = &(Probe){0},
                     .warnings = &(Warnings){0}};
    Codec *codec = codec_create(&(ReadOptions){0}, &err);
    REQUIRE(codec && encode_start(codec, &target, &err));
    REQUIRE(encode_rows(codec, &picture, &err) && encode_finish(codec, &file, &err));
    Buffer again = {0};
    read_picture(file, &again);
    REQUIRE(bytes_equal(buffer_bytes(&again), buffer_bytes(pixels)));
    buffer_free(&again);
    codec_destroy(codec);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MAX_FUZZED_SIZE = 1 << 17 };
    if (size < SETTINGS_SIZE || size > MAX_FUZZED_SIZE)
        return 0;
    Shape shape = {.width = 1 + data[0], .channels = 1 + data[1] % 4};
    shape.height = (int)((size - SETTINGS_SIZE) / filtered_row_size(shape));
    if (shape.height == 0)
        return 0;
    Buffer file = {0}, pixels = {0};
    wrap_rows(data + SETTINGS_SIZE, shape, &file);
    read_picture(buffer_bytes(&file), &pixels);
    write_and_read_back(&pixels, shape, data[2] % EFFORTS);
    buffer_free(&file);
    buffer_free(&pixels);
    return 0;
}
