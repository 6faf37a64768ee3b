#include "codec/tiff/strips.h"

#include <libdeflate.h>
#include <string.h>

#include "codec/tiff/library.h"

enum { STRIP_SIZE = 256 << 10, RGBA = 4 };
/* libdeflate's compressors, generously. At the highest effort they plan their matches ahead. */
enum { LIBRARY_MEMORY = 1 << 20, PLANNING_MEMORY = 10 << 20, MAX_EFFORT = 9 };
enum { FAX_BYTES_A_COLUMN = 16 };

static const int library_levels[MAX_EFFORT + 1] = {0, 1, 2, 4, 5, 6, 7, 8, 9, 12};

size_t strips_memory(Shape shape, int effort)
{
    size_t bits = packed_row_size(shape.width, 1) * (size_t)shape.height;
    size_t library = effort == MAX_EFFORT ? PLANNING_MEMORY : LIBRARY_MEMORY;
    return library + STRIP_SIZE + 2 * bits + FAX_BYTES_A_COLUMN * (size_t)shape.width;
}

/* G4 takes under a byte for each pixel, even of the worst pattern. */
size_t strips_room(Shape shape)
{
    enum { OVERHEAD_A_ROW = 32 };
    size_t row = (size_t)shape.width * (has_alpha(shape.channels) ? RGBA : (size_t)shape.channels);
    return libdeflate_zlib_compress_bound(NULL, (row + OVERHEAD_A_ROW) * (size_t)shape.height);
}

bool strips_start(StripWriter *writer, int effort, Error *err)
{
    if (!writer->compressor || writer->effort != effort) {
        libdeflate_free_compressor(writer->compressor);
        writer->compressor = libdeflate_alloc_compressor(library_levels[effort]);
    }
    writer->effort = effort;
    writer->sizes.size = 0;
    return writer->compressor || error_out_of_memory(err);
}

static bool note_strip(StripWriter *writer, size_t size, Error *err)
{
    return buffer_append(&writer->sizes, &(uint32_t){(uint32_t)size}, sizeof(uint32_t), err);
}

static bool deflate_strip(StripWriter *writer, Bytes rows, Buffer *file, Error *err)
{
    size_t room = libdeflate_zlib_compress_bound(writer->compressor, rows.size);
    if (!buffer_reserve(file, file->size + room, err))
        return false;
    size_t size = libdeflate_zlib_compress(writer->compressor, rows.data, rows.size,
                                           file->data + file->size, room);
    file->size += size;
    return note_strip(writer, size, err);
}

/* Puts row y into `out`, as it is to be compressed. */
typedef void (*RowMaker)(const void *picture, int y, uint8_t *out);

static bool deflate_rows(StripWriter *writer, const void *picture, RowMaker make_row, Buffer *file,
                         Strips *strips, Error *err)
{
    size_t stride = packed_row_size(strips->width, strips->samples * strips->depth);
    strips->compression = COMPRESSION_ADOBE_DEFLATE;
    strips->rows_per_strip = clamp_int((int)(STRIP_SIZE / stride), 1, strips->height);
    strips->start = file->size;
    if (!buffer_reset(&writer->rows, stride * (size_t)strips->rows_per_strip, err))
        return false;
    for (int top = 0; top < strips->height; top += strips->rows_per_strip) {
        int count = min_int(strips->rows_per_strip, strips->height - top);
        for (int y = 0; y < count; y++)
            make_row(picture, top + y, writer->rows.data + (size_t)y * stride);
        if (!deflate_strip(writer, (Bytes){writer->rows.data, (size_t)count * stride}, file, err))
            return false;
    }
    return true;
}

/* Each sample, less the one a pixel to its left. */
static void make_differences(const void *picture, int y, uint8_t *restrict out)
{
    const Image *image = picture;
    const uint8_t *restrict row = image_row(image, y);
    int channels = image->shape.channels, size = shape_row_bytes(image->shape);
    memcpy(out, row, (size_t)channels);
    for (int i = channels; i < size; i++)
        out[i] = (uint8_t)(row[i] - row[i - channels]);
}

static void make_copy(const void *picture, int y, uint8_t *out)
{
    const IndexedPicture *indexed = picture;
    memcpy(out, indexed_row(indexed, y), packed_row_size(indexed->width, indexed->depth));
}

static void make_rgba(const void *picture, int y, uint8_t *out)
{
    const IndexedPicture *indexed = picture;
    palette_expand(&indexed->palette, indexed_row(indexed, y), indexed->depth, 0,
                   &(Image){.pixels = out, .shape = {indexed->width, 1, RGBA}});
}

bool strips_of_pixels(StripWriter *writer, const Image *picture, Buffer *file, Strips *strips,
                      Error *err)
{
    Shape shape = picture->shape;
    *strips = (Strips){.width = shape.width,
                       .height = shape.height,
                       .samples = shape.channels,
                       .depth = 8,
                       .photometric = shape.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB,
                       .predictor = PREDICTOR_HORIZONTAL};
    return deflate_rows(writer, picture, make_differences, file, strips, err);
}

/* libtiff is writing a file of its own, of which only the strip is taken. */
static bool run_fax_coder(TiffFile *coder, const Strips *strips, Buffer *rows, Buffer *file)
{
    TIFF *tiff = coder->tiff;
    coder->written = file;
    return libtiff.TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)strips->width) &&
           libtiff.TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)strips->height) &&
           libtiff.TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4) &&
           libtiff.TIFFWriteEncodedStrip(tiff, 0, rows->data, (tmsize_t)rows->size) >= 0;
}

/* Fax software expects 0 to be white, and PDF takes a page in one strip as it is. */
static bool code_as_fax(StripWriter *writer, const IndexedPicture *picture, Buffer *file,
                        Strips *strips, Error *err)
{
    strips->compression = COMPRESSION_CCITTFAX4;
    strips->photometric = PHOTOMETRIC_MINISWHITE;
    strips->rows_per_strip = picture->height;
    strips->start = file->size;
    size_t stride = packed_row_size(picture->width, 1);
    if (!buffer_reset(&writer->rows, stride * (size_t)picture->height, err))
        return false;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *row = indexed_row(picture, y);
        uint8_t *inverse = writer->rows.data + (size_t)y * stride;
        for (size_t i = 0; i < stride; i++)
            inverse[i] = (uint8_t)~row[i];
    }
    TiffFile coder = {0};
    bool ok = tiff_open_for_writing(&coder, err) &&
              (run_fax_coder(&coder, strips, &writer->rows, file) || tiff_explain(&coder, err));
    tiff_close(&coder);
    return ok && note_strip(writer, file->size - strips->start, err);
}

bool strips_of_indices(StripWriter *writer, const IndexedPicture *picture, Buffer *file,
                       Strips *strips, Error *err)
{
    const Palette *palette = &picture->palette;
    *strips = (Strips){.width = picture->width,
                       .height = picture->height,
                       .samples = 1,
                       .depth = picture->depth,
                       .photometric = palette->count ? PHOTOMETRIC_PALETTE : PHOTOMETRIC_MINISBLACK,
                       .predictor = PREDICTOR_NONE};
    if (indexed_is_bilevel(picture))
        return code_as_fax(writer, picture, file, strips, err);
    if (palette_alpha_count(palette) == 0) {
        strips->palette = palette->count ? palette : NULL;
        return deflate_rows(writer, picture, make_copy, file, strips, err);
    }
    strips->samples = RGBA;
    strips->depth = 8;
    strips->photometric = PHOTOMETRIC_RGB;
    return deflate_rows(writer, picture, make_rgba, file, strips, err);
}

void strips_free(StripWriter *writer)
{
    libdeflate_free_compressor(writer->compressor);
    buffer_free(&writer->rows);
    buffer_free(&writer->sizes);
}
