/* Converts rows where they lie in the file. Only runs have to be expanded first. */
#include <string.h>

#include "codec/bmp/bmp_codec.h"
#include "codec/bmp/runs.h"
#include "codec/held_picture.h"
#include "codec/truncation.h"
#include "core/byte_order.h"

/* A channel is the top bits of its mask, eight at most, widened by a table. */
typedef struct {
    int shift;
    uint32_t largest;
    uint8_t levels[256];
} Channel;

typedef struct {
    BmpHeader header; /* it describes the indices, once runs are expanded */
    Buffer indices;
    Channel channels[4];
    int whole_rows, left, next_row;
} BmpDecoder;

static void release(void *state)
{
    BmpDecoder *decoder = state;
    buffer_free(&decoder->indices);
}

static Channel channel_of(uint32_t mask)
{
    if (!mask)
        return (Channel){0};
    Channel channel = {.shift = __builtin_ctz(mask) + max_int(__builtin_popcount(mask) - 8, 0)};
    channel.largest = mask >> channel.shift;
    for (uint32_t value = 0; value <= channel.largest; value++)
        channel.levels[value] = (uint8_t)((value * 255 + channel.largest / 2) / channel.largest);
    return channel;
}

static bool lacks_rows(Error *err)
{
    return error_set(err, ERR_INPUT, "truncated BMP: part of the picture is missing");
}

static bool expand_runs(BmpDecoder *decoder, Error *err)
{
    BmpHeader *header = &decoder->header;
    if (!buffer_reset(&decoder->indices, shape_pixels(header->shape), err))
        return false;
    RunsEnd end = bmp_expand_runs(header, decoder->indices.data);
    header->data = buffer_bytes(&decoder->indices);
    header->depth = 8;
    header->stride = (size_t)header->shape.width;
    if (end == RUNS_OUT_OF_BOUNDS)
        return error_set(err, ERR_INPUT, "damaged BMP: its runs leave the picture");
    return end == RUNS_COMPLETE || lacks_rows(err);
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    BmpDecoder *decoder = state;
    BmpHeader *header = &decoder->header;
    if (!bmp_read_header(decoding->probe->file, header, err))
        return false;
    if (decoding->probe->stored.palette.count)
        header->palette = palette_of_indices();
    bool is_whole = header->has_runs
                        ? expand_runs(decoder, err)
                        : bmp_whole_rows(header) == header->shape.height || lacks_rows(err);
    decoder->whole_rows = bmp_whole_rows(header);
    decoder->left = decoding->request->region.x;
    decoder->next_row = decoding->request->region.y;
    for (size_t i = 0; i < COUNT(decoder->channels); i++)
        decoder->channels[i] = channel_of(header->masks[i]);
    return is_whole || damage_is_allowed(decoding->options, decoding->warnings, err);
}

static void convert_bgr(const uint8_t *pixel, const Image *row)
{
    uint8_t *out = row->pixels;
    for (int x = row->shape.width; x > 0; x--, pixel += 3, out += 3)
        for (int i = 0; i < 3; i++)
            out[i] = pixel[2 - i];
}

static void convert_masked(const Channel *channels, const uint8_t *pixel, int size,
                           const Image *row)
{
    uint8_t *out = row->pixels;
    for (int x = row->shape.width; x > 0; x--, pixel += size) {
        uint32_t bits = size == 2 ? load_le16(pixel) : load_le32(pixel);
        for (const Channel *channel = channels; channel < channels + row->shape.channels; channel++)
            *out++ = channel->levels[bits >> channel->shift & channel->largest];
    }
}

static void convert_row(const BmpDecoder *decoder, int y, const Image *row)
{
    const BmpHeader *header = &decoder->header;
    int stored = header->is_top_down ? y : header->shape.height - 1 - y, size = header->depth / 8;
    if (stored >= decoder->whole_rows) {
        memset(row->pixels, 0, (size_t)shape_row_bytes(row->shape));
        return;
    }
    const uint8_t *start = header->data.data + (size_t)stored * header->stride;
    size_t skipped = (size_t)decoder->left * (size_t)size;
    if (header->depth <= 8)
        palette_expand(&header->palette, start, header->depth, decoder->left, row);
    else if (header->depth == 24)
        convert_bgr(start + skipped, row);
    else
        convert_masked(decoder->channels, start + skipped, size, row);
}

static bool give_rows(void *state, const Image *rows, Error *err)
{
    (void)err;
    BmpDecoder *decoder = state;
    for (int y = 0; y < rows->shape.height; y++) {
        Image row = image_band(rows, y, 1);
        convert_row(decoder, decoder->next_row++, &row);
    }
    return true;
}

const FormatDecoder bmp_decoder = {
    .state = {sizeof(BmpDecoder), release},
    .start = start_picture,
    .rows = give_rows,
    .finish = held_finish,
};
