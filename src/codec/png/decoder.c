/* Picks a reader for the file, and cuts the region out of its rows. */
#include <stdlib.h>
#include <string.h>

#include "codec/png/png_codec.h"
#include "codec/png/reader.h"

struct PngDecoder {
    const ReadOptions *options;
    Warnings *warnings;
    Layout layout;
    Rect region;
    int next_row;
    bool is_fast;
    FastReader fast;
    LibraryReader library;
};

PngDecoder *png_decoder_create(const ReadOptions *options, Error *err)
{
    PngDecoder *decoder = allocate_zeroed(sizeof *decoder, err);
    if (decoder)
        decoder->options = options;
    return decoder;
}

void png_decoder_destroy(PngDecoder *decoder)
{
    if (!decoder)
        return;
    fast_reader_free(&decoder->fast);
    library_reader_free(&decoder->library);
    free(decoder);
}

void png_decoder_trim(PngDecoder *decoder, size_t limit)
{
    fast_reader_trim(&decoder->fast, limit);
    library_reader_trim(&decoder->library, limit);
}

bool png_decode_start(PngDecoder *decoder, const Probe *probe, Rect region, Warnings *warnings,
                      Error *err)
{
    Layout *layout = &decoder->layout;
    decoder->warnings = warnings;
    decoder->region = region;
    decoder->next_row = region.y;
    if (!layout_read(probe->file, layout, warnings, err) || !layout_verify(layout, err) ||
        !fast_reader_start(&decoder->fast, layout, region.x + region.width, &decoder->is_fast, err))
        return false;
    return decoder->is_fast ||
           library_reader_start(&decoder->library, layout, decoder->options->allow_truncated,
                                warnings, err);
}

bool png_decode_rows(PngDecoder *decoder, const Image *rows, Error *err)
{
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

bool png_decode_finish(PngDecoder *decoder, Error *err)
{
    if (!decoder->is_fast && !library_reader_finish(&decoder->library, err))
        return false;
    bool has_warned = !decoder->is_fast && decoder->library.stopped;
    if (decoder->layout.end != WALK_AT_END_CHUNK && !has_warned)
        warnings_add(decoder->warnings, "PNG has no IEND chunk, but its picture is complete");
    return true;
}
