/* Decodes the first frame's indices whole, since its rows may be interlaced. */
#include <string.h>

#include "codec/gif/gif_codec.h"
#include "codec/gif/reader.h"
#include "codec/held_picture.h"
#include "codec/truncation.h"

typedef struct {
    Buffer indices;
    Palette palette;
    Rect frame;
    int around; /* the value of each sample outside the frame */
    int left, next_row;
} GifDecoder;

static void release(void *state)
{
    GifDecoder *decoder = state;
    buffer_free(&decoder->indices);
}

static uint8_t *frame_row(const GifDecoder *decoder, int y)
{
    return decoder->indices.data + (size_t)y * (size_t)decoder->frame.width;
}

static bool read_pass(GifDecoder *decoder, GifReader *reader, int first, int step)
{
    for (int y = first; y < decoder->frame.height; y += step)
        if (!gif_read_row(reader, frame_row(decoder, y)))
            return false;
    return true;
}

static bool read_rows(GifDecoder *decoder, GifReader *reader)
{
    if (!reader->gif->Image.Interlace)
        return read_pass(decoder, reader, 0, 1);
    return read_pass(decoder, reader, 0, 8) && read_pass(decoder, reader, 4, 8) &&
           read_pass(decoder, reader, 2, 4) && read_pass(decoder, reader, 1, 2);
}

static bool read_frame(GifDecoder *decoder, GifReader *reader, const Decoding *decoding, Error *err)
{
    Rect frame = decoder->frame = gif_frame(reader);
    bool gives_indices = decoding->probe->stored.depth > 0;
    decoder->palette = gives_indices ? palette_of_indices() : gif_palette(reader);
    decoder->around = gives_indices ? max_int(reader->transparent_index, 0) : 0;
    if (!buffer_reset(&decoder->indices, (size_t)frame.width * (size_t)frame.height, err))
        return false;
    memset(decoder->indices.data, max_int(reader->transparent_index, 0), decoder->indices.size);
    return read_rows(decoder, reader) || gif_explain(reader, err) ||
           damage_is_allowed(decoding->options, decoding->warnings, err);
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    GifDecoder *decoder = state;
    decoder->left = decoding->request->region.x;
    decoder->next_row = decoding->request->region.y;
    GifReader reader;
    bool ok = gif_open(&reader, decoding->probe->file, err) &&
              read_frame(decoder, &reader, decoding, err);
    gif_close(&reader);
    return ok;
}

static void convert_row(const GifDecoder *decoder, int y, Image row)
{
    Rect frame = decoder->frame;
    int first = max_int(decoder->left, frame.x);
    int end = min_int(decoder->left + row.shape.width, frame.x + frame.width);
    if (row.shape.channels != 3)
        memset(row.pixels, decoder->around, (size_t)shape_row_bytes(row.shape));
    if (y < frame.y || y >= frame.y + frame.height || first >= end)
        return;
    row.pixels += (size_t)(first - decoder->left) * (size_t)row.shape.channels;
    row.shape.width = end - first;
    palette_expand(&decoder->palette, frame_row(decoder, y - frame.y), 8, first - frame.x, &row);
}

static bool give_rows(void *state, const Image *rows, Error *err)
{
    (void)err;
    GifDecoder *decoder = state;
    for (int y = 0; y < rows->shape.height; y++)
        convert_row(decoder, decoder->next_row++, image_band(rows, y, 1));
    return true;
}

const FormatDecoder gif_decoder = {
    .state = {sizeof(GifDecoder), release},
    .start = start_picture,
    .rows = give_rows,
    .finish = held_finish,
};
