/* Picks a reader for the file, and cuts the region out of its rows. */
#include <string.h>

#include "codec/png/png_codec.h"
#include "codec/png/reader.h"

typedef struct {
    Warnings *warnings;
    Layout layout;
    Rect region;
    int next_row;
    bool is_fast;
    FastReader fast;
    LibraryReader library;
} PngDecoder;

static void release(void *state)
{
    PngDecoder *decoder = state;
    fast_reader_free(&decoder->fast);
    library_reader_free(&decoder->library);
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    PngDecoder *decoder = state;
    Warnings *warnings = decoding->warnings;
    Rect region = decoding->request->region;
    Layout *layout = &decoder->layout;
    decoder->warnings = warnings;
    decoder->region = region;
    decoder->next_row = region.y;
    if (!layout_read(decoding->probe->file, layout, warnings, err))
        return false;
    layout_follow(layout, &decoding->probe->stored);
    if (!layout_verify(layout, err) ||
        !fast_reader_start(&decoder->fast, layout, region.x + region.width, &decoder->is_fast, err))
        return false;
    return decoder->is_fast ||
           library_reader_start(&decoder->library, layout, decoding->options->allow_truncated,
                                warnings, err);
}

static bool give_rows(void *state, const Image *rows, Error *err)
{
    PngDecoder *decoder = state;
    size_t channels = (size_t)decoder->layout.shape.channels;
    for (int y = 0; y < rows->shape.height; y++, decoder->next_row++) {
        const uint8_t *row = decoder->is_fast
                                 ? fast_reader_row(&decoder->fast, decoder->next_row)
                                 : library_reader_row(&decoder->library, decoder->next_row, err);
        if (!row)
            return false;
        memcpy(image_row(rows, y), row + (size_t)decoder->region.x * channels,
               (size_t)decoder->region.width * channels);
    }
    return true;
}

static bool finish_picture(void *state, Error *err)
{
    PngDecoder *decoder = state;
    if (!decoder->is_fast && !library_reader_finish(&decoder->library, err))
        return false;
    bool has_warned = !decoder->is_fast && decoder->library.stopped;
    if (decoder->layout.end != WALK_AT_END_CHUNK && !has_warned)
        warnings_add(decoder->warnings, "PNG has no IEND chunk, but its picture is complete");
    return true;
}

static CodedInput describe(const Probe *probe)
{
    if (!probe->has_stream)
        return (CodedInput){.kind = CODED_NONE};
    return (CodedInput){.kind = CODED_PNG, .data = probe->stream.chunks, .stream = &probe->stream};
}

const FormatDecoder png_decoder = {
    .state = {sizeof(PngDecoder), release},
    .start = start_picture,
    .rows = give_rows,
    .finish = finish_picture,
    .describe = describe,
};
