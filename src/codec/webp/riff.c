/* The layout is that of RFC 9649. */
#include "codec/webp/riff.h"

#include <webp/decode.h>

#include "codec/metadata/exif.h"
#include "core/byte_order.h"

/* In the VP8X chunk. */
enum { CANVAS_WIDTH_AT = 4, CANVAS_HEIGHT_AT = 7, EXTENDED_HEADER_SIZE = 10 };
enum { HAS_XMP = 4, HAS_EXIF = 8, HAS_ALPHA = 16, HAS_PROFILE = 32 };
/* In an ANMF chunk. */
enum { FRAME_X_AT = 0, FRAME_Y_AT = 3, FRAME_HEADER_SIZE = 16 };

static size_t declared_size(Bytes file)
{
    return size_add(load_le32(file.data + 4), RIFF_CHUNK_HEAD_SIZE);
}

Bytes riff_chunks(Bytes file)
{
    return bytes_after((Bytes){file.data, min_size(file.size, declared_size(file))},
                       RIFF_HEADER_SIZE);
}

bool riff_next(Bytes *rest, RiffChunk *chunk)
{
    if (rest->size < RIFF_CHUNK_HEAD_SIZE || rest->data[0] == 0)
        return false;
    size_t wanted = load_le32(rest->data + 4);
    size_t size = min_size(wanted, rest->size - RIFF_CHUNK_HEAD_SIZE);
    *chunk = (RiffChunk){.whole = {rest->data, RIFF_CHUNK_HEAD_SIZE + size},
                         .data = {rest->data + RIFF_CHUNK_HEAD_SIZE, size},
                         .is_cut = size < wanted};
    *rest = bytes_after(*rest, round_up(chunk->whole.size, 2));
    return true;
}

bool riff_is_unknown(const RiffChunk *chunk)
{
    static const char *const known[] = {"VP8 ", "VP8L", "VP8X", "ALPH", "ANIM",
                                        "ANMF", "ICCP", "EXIF", "XMP "};
    for (size_t i = 0; i < COUNT(known); i++)
        if (riff_is(chunk, known[i]))
            return false;
    return true;
}

static int load_le24(const uint8_t *at)
{
    return (int)(load_le16(at) | (unsigned)at[2] << 16);
}

/* Finds the coded picture among some chunks, with any alpha that stands before it. */
static void find_frame(Bytes rest, WebpLayout *layout)
{
    const uint8_t *alpha = NULL;
    for (RiffChunk chunk; !layout->frame.size && riff_next(&rest, &chunk);) {
        if (riff_is(&chunk, "ALPH") && !alpha)
            alpha = chunk.whole.data;
        layout->frame_is_cut = chunk.is_cut;
        layout->is_lossless = riff_is(&chunk, "VP8L");
        if (!layout->is_lossless && !riff_is(&chunk, "VP8 "))
            continue;
        const uint8_t *start = alpha && !layout->is_lossless ? alpha : chunk.whole.data;
        layout->frame = (Bytes){start, (size_t)(chunk.whole.data - start) + chunk.whole.size};
    }
}

static void note_part(Bytes *part, Bytes data, const RiffChunk *chunk)
{
    if (!part->size && !chunk->is_cut)
        *part = data;
}

static void note_chunk(const RiffChunk *chunk, WebpLayout *layout)
{
    Bytes data = chunk->data;
    if (riff_is(chunk, "VP8X") && data.size >= EXTENDED_HEADER_SIZE && !layout->canvas.width) {
        layout->canvas.width = load_le24(data.data + CANVAS_WIDTH_AT) + 1;
        layout->canvas.height = load_le24(data.data + CANVAS_HEIGHT_AT) + 1;
    } else if (riff_is(chunk, "ANMF") && data.size >= FRAME_HEADER_SIZE) {
        if (layout->frame_count++ > 0)
            return;
        layout->place.x = 2 * load_le24(data.data + FRAME_X_AT);
        layout->place.y = 2 * load_le24(data.data + FRAME_Y_AT);
        find_frame(bytes_after(data, FRAME_HEADER_SIZE), layout);
    } else if (riff_is(chunk, "ICCP")) {
        note_part(&layout->parts.profile, data, chunk);
    } else if (riff_is(chunk, "EXIF")) {
        note_part(&layout->parts.exif, exif_without_label(data), chunk);
    } else if (riff_is(chunk, "XMP ")) {
        note_part(&layout->parts.xmp, data, chunk);
    } else if (riff_is_unknown(chunk)) {
        layout->other_size += chunk->whole.size;
    }
}

/* What a frame leaves uncovered is transparent, as in browsers. */
static bool place_frame(WebpLayout *layout, const WebPBitstreamFeatures *frame, Error *err)
{
    Shape *canvas = &layout->canvas;
    Rect *place = &layout->place;
    place->width = frame->width;
    place->height = frame->height;
    if (!canvas->width)
        *canvas = (Shape){frame->width, frame->height, 0};
    bool covers = frame->width == canvas->width && frame->height == canvas->height;
    canvas->channels = frame->has_alpha || !covers ? 4 : 3;
    if (place->x + place->width > canvas->width || place->y + place->height > canvas->height ||
        (!covers && !layout->frame_count))
        return error_set(err, ERR_INPUT, "damaged WebP: its header says %dx%d, its picture %dx%d",
                         canvas->width, canvas->height, frame->width, frame->height);
    return true;
}

bool webp_layout_read(Bytes file, WebpLayout *layout, Error *err)
{
    *layout = (WebpLayout){.trailer = bytes_after(file, declared_size(file))};
    Bytes rest = riff_chunks(file);
    bool is_cut = false;
    for (RiffChunk chunk; riff_next(&rest, &chunk); is_cut = chunk.is_cut)
        note_chunk(&chunk, layout);
    /* Some writers leave out the last chunk's padding. */
    layout->lacks_end = is_cut || rest.size > 0 || file.size + 1 < declared_size(file);
    if (!layout->frame_count)
        find_frame(riff_chunks(file), layout);

    WebPBitstreamFeatures frame;
    if (layout->frame.size &&
        WebPGetFeatures(layout->frame.data, layout->frame.size, &frame) == VP8_STATUS_OK)
        return place_frame(layout, &frame, err);
    if (layout->lacks_end)
        return error_set(err, ERR_INPUT, "truncated WebP: the file ends before its picture");
    return error_set(err, ERR_INPUT, "damaged WebP: %s",
                     layout->frame.size ? "its picture's header is wrong" : "it holds no picture");
}

static bool append_padded(Buffer *file, Bytes bytes, Error *err)
{
    return buffer_append_bytes(file, bytes, err) && buffer_append(file, "", bytes.size % 2, err);
}

/* An empty chunk is left out. */
static bool append_chunk(Buffer *file, const char type[4], Bytes data, Error *err)
{
    uint8_t head[RIFF_CHUNK_HEAD_SIZE];
    memcpy(head, type, 4);
    store_le32(head + 4, (uint32_t)data.size);
    return !data.size ||
           (buffer_append(file, head, sizeof head, err) && append_padded(file, data, err));
}

static void store_le24(uint8_t *at, int value)
{
    store_le16(at, (unsigned)value);
    at[2] = (uint8_t)(value >> 16);
}

bool webp_wrapping_make(const Metadata *metadata, WebpWrapping *wrapping, Error *err)
{
    wrapping->flags = (metadata->profile.size ? HAS_PROFILE : 0) |
                      (metadata->exif.size ? HAS_EXIF : 0) | (metadata->xmp.size ? HAS_XMP : 0);
    wrapping->before.size = wrapping->after.size = 0;
    return append_chunk(&wrapping->before, "ICCP", buffer_bytes(&metadata->profile), err) &&
           append_chunk(&wrapping->after, "EXIF", buffer_bytes(&metadata->exif), err) &&
           append_chunk(&wrapping->after, "XMP ", buffer_bytes(&metadata->xmp), err) &&
           buffer_append_bytes(&wrapping->after, buffer_bytes(&metadata->unknown), err);
}

bool webp_wrap(Bytes bare, const WebpWrapping *wrapping, Buffer *file, Error *err)
{
    WebpLayout layout;
    if (!webp_layout_read(bare, &layout, err))
        return false;
    uint8_t header[EXTENDED_HEADER_SIZE] = {wrapping->flags};
    header[0] |= has_alpha(layout.canvas.channels) ? HAS_ALPHA : 0;
    store_le24(header + CANVAS_WIDTH_AT, layout.canvas.width - 1);
    store_le24(header + CANVAS_HEIGHT_AT, layout.canvas.height - 1);

    file->size = 0;
    if (!buffer_append(file, bare.data, RIFF_HEADER_SIZE, err) ||
        !append_chunk(file, "VP8X", (Bytes){header, sizeof header}, err) ||
        !buffer_append_bytes(file, buffer_bytes(&wrapping->before), err) ||
        !append_padded(file, layout.frame, err) ||
        !buffer_append_bytes(file, buffer_bytes(&wrapping->after), err))
        return false;
    store_le32(file->data + 4, (uint32_t)(file->size - RIFF_CHUNK_HEAD_SIZE));
    return true;
}
