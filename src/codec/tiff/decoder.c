/* Decodes a page one band of blocks at a time, and converts the rows of the region. */
#include <endian.h>
#include <string.h>

#include "codec/tiff/inflate.h"
#include "codec/tiff/samples.h"
#include "codec/tiff/tiff_codec.h"
#include "codec/truncation.h"

typedef struct {
    Decoding decoding;
    TiffFile file;
    TiffLayout layout;
    struct libdeflate_decompressor *inflater;
    Buffer band; /* from left to right, each block with all its planes */
    int band_top, band_end;
    int left, next_row;
    bool has_warned;
} TiffDecoder;

static void release(void *state)
{
    TiffDecoder *decoder = state;
    tiff_close(&decoder->file);
    libdeflate_free_decompressor(decoder->inflater);
    buffer_free(&decoder->band);
}

/* In place of the colours that they stand for. Gray still counts from black. */
static void give_numbers(TiffLayout *layout)
{
    layout->palette = palette_of_indices();
    for (int i = 0, white = (1 << layout->depth) - 1; layout->zero_is_white && i <= white; i++)
        layout->palette.colours[i][0] = (uint8_t)(white - i);
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    TiffDecoder *decoder = state;
    const Probe *probe = decoding->probe;
    decoder->decoding = *decoding;
    decoder->band_end = 0;
    decoder->left = decoding->request->region.x;
    decoder->next_row = decoding->request->region.y;
    decoder->has_warned = false;
    if (!tiff_open_layout(&decoder->file, probe->file, probe->page.at, &decoder->layout, err))
        return false;
    if (!stored_is_plain(&probe->stored) && probe->stored.depth <= 8)
        give_numbers(&decoder->layout);
    if (decoder->layout.is_inflated_here && !decoder->inflater &&
        !(decoder->inflater = libdeflate_alloc_decompressor()))
        return error_out_of_memory(err);
    return buffer_reset(&decoder->band, layout_band_size(&decoder->layout), err);
}

/* Whether the picture can go on after a block that libtiff did, or did not, say it had read. */
static bool judge(TiffDecoder *decoder, bool is_read, bool is_cut, Error *err)
{
    Error *fault = &decoder->file.fault;
    bool has_only_stray_bytes = fault->kind && strstr(fault->message, "extraneous bytes");
    if (decoder->has_warned || (is_read && (!fault->kind || has_only_stray_bytes))) {
        fault->kind = ERR_NONE;
        return true;
    }
    if (is_cut)
        error_set(err, ERR_INPUT, "truncated TIFF: part of the picture is missing");
    else
        tiff_explain(&decoder->file, err);
    decoder->has_warned =
        damage_is_allowed(decoder->decoding.options, decoder->decoding.warnings, err);
    return decoder->has_warned;
}

static bool decode_block(TiffDecoder *decoder, uint32_t block, uint8_t *to)
{
    const TiffLayout *layout = &decoder->layout;
    TiffFile *file = &decoder->file;
    if (!layout->is_inflated_here)
        return tiff_read_block(file, block, to, layout->block_size);
    int rows = decoder->band_end - decoder->band_top;
    if (inflate_block(decoder->inflater, file, layout, block, rows, to))
        return true;
    if (!file->fault.kind)
        error_set(&file->fault, ERR_INPUT, "the deflated data from row %d on is corrupt",
                  decoder->band_top);
    memset(to, 0, layout->block_size);
    tiff_read_block(file, block, to, layout->block_size); /* its guess, for --allow-truncated */
    return false;
}

static bool read_block(TiffDecoder *decoder, uint32_t x, uint16_t sample, uint8_t *to, Error *err)
{
    TIFF *tiff = decoder->file.tiff;
    bool is_tiled = decoder->layout.is_tiled;
    uint32_t y = (uint32_t)decoder->band_top;
    uint32_t block = is_tiled ? libtiff.TIFFComputeTile(tiff, x, y, 0, sample)
                              : libtiff.TIFFComputeStrip(tiff, y, sample);
    bool is_read = decode_block(decoder, block, to);
    size_t end = size_add(libtiff.TIFFGetStrileOffset(tiff, block),
                          libtiff.TIFFGetStrileByteCount(tiff, block));
    return judge(decoder, is_read, end > decoder->file.bytes.size, err);
}

static bool read_blocks(TiffDecoder *decoder, Error *err)
{
    const TiffLayout *layout = &decoder->layout;
    uint8_t *to = decoder->band.data;
    for (int column = 0; column < layout_blocks_across(layout); column++)
        for (int plane = 0; plane < layout_planes(layout); plane++, to += layout->block_size)
            if (!read_block(decoder, (uint32_t)(column * layout->block_width),
                            (uint16_t)layout->used[plane], to, err))
                return false;
    return true;
}

static bool read_as_rgba(TiffDecoder *decoder, Error *err)
{
    enum { STOP_ON_ERROR = 1 };
    TIFFRGBAImage image;
    Error *fault = &decoder->file.fault;
    if (!libtiff.TIFFRGBAImageBegin(&image, decoder->file.tiff, STOP_ON_ERROR, fault->message))
        return error_set(err, ERR_INPUT, "this TIFF's YCbCr is not supported: %s", fault->message);
    image.req_orientation = image.orientation; /* so that it flips nothing */
    image.row_offset = decoder->band_top;
    uint32_t *pixels = (uint32_t *)decoder->band.data,
             width = (uint32_t)decoder->layout.shape.width;
    uint32_t height = (uint32_t)(decoder->band_end - decoder->band_top);
    bool is_read = libtiff.TIFFRGBAImageGet(&image, pixels, width, height);
    libtiff.TIFFRGBAImageEnd(&image);
    for (size_t i = 0; i < (size_t)width * height; i++)
        pixels[i] = htole32(pixels[i]);
    return judge(decoder, is_read, false, err);
}

static bool read_through_row(TiffDecoder *decoder, int y, Error *err)
{
    const TiffLayout *layout = &decoder->layout;
    while (decoder->band_end <= y) {
        decoder->band_top = decoder->band_end;
        decoder->band_end +=
            min_int(layout->block_height, layout->shape.height - decoder->band_top);
        memset(decoder->band.data, 0, decoder->band.size); /* what damage leaves unwritten */
        if (!(layout->comes_as_rgba ? read_as_rgba : read_blocks)(decoder, err))
            return false;
    }
    return true;
}

static void convert_row(const TiffDecoder *decoder, int y, Image out)
{
    const TiffLayout *layout = &decoder->layout;
    const uint8_t *leftmost =
        decoder->band.data + (size_t)(y - decoder->band_top) * layout->block_stride;
    for (int x = decoder->left, end = x + out.shape.width; x < end; x += out.shape.width) {
        size_t blocks = (size_t)(x / layout->block_width) * (size_t)layout_planes(layout);
        StoredRow row = {layout, decoder->decoding.cmyk_transform,
                         leftmost + blocks * layout->block_size,
                         decoder->decoding.probe->stored.depth == 16};
        int first = x % layout->block_width;
        out.shape.width = min_int(layout->block_width - first, end - x);
        convert_samples(&row, first, &out);
        out.pixels += shape_row_bytes(out.shape);
    }
}

static bool give_rows(void *state, const Image *rows, Error *err)
{
    TiffDecoder *decoder = state;
    for (int y = 0; y < rows->shape.height; y++, decoder->next_row++) {
        if (!read_through_row(decoder, decoder->next_row, err))
            return false;
        convert_row(decoder, decoder->next_row, image_band(rows, y, 1));
    }
    return true;
}

static bool finish_picture(void *state, Error *err)
{
    TiffDecoder *decoder = state;
    bool ok = read_through_row(decoder, decoder->layout.shape.height - 1, err);
    tiff_close(&decoder->file);
    return ok;
}

const FormatDecoder tiff_decoder = {
    .state = {sizeof(TiffDecoder), release},
    .start = start_picture,
    .rows = give_rows,
    .finish = finish_picture,
};
