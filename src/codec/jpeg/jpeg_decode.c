/* Tries our own decoder, and lets libjpeg-turbo go on from wherever that declines. */
#include <stdatomic.h>

#include "codec/jpeg/decoder/decoder.h"
#include "codec/jpeg/library_decoder.h"

typedef struct {
    OwnDecoder own;
    LibraryDecoder library;
    bool is_declined;
    Decoding decoding;
    DecodeRequest rest; /* of the region: the rows that have not been given */
} JpegDecoder;

static const FormatDecoder *const library = &jpeg_library_decoder;
static atomic_size_t declined_count;

size_t jpeg_declined_count(void)
{
    return declined_count;
}

static void release(void *state)
{
    JpegDecoder *decoder = state;
    own_decoder_free(&decoder->own);
    library->state.release(&decoder->library);
}

static bool decline(JpegDecoder *decoder, Error *err)
{
    decoder->is_declined = true;
    declined_count++;
    own_decoder_free(&decoder->own);
    decoder->decoding.request = &decoder->rest;
    return library->start(&decoder->library, &decoder->decoding, err);
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    JpegDecoder *decoder = state;
    const Probe *probe = decoding->probe;
    decoder->decoding = *decoding;
    decoder->rest = *decoding->request;
    decoder->is_declined = false;
    const JpegKernels *kernels = probe->has_scan ? own_decoder_kernels(&probe->scan) : NULL;
    return kernels ? own_decoder_start(&decoder->own, &probe->scan, &decoder->rest, kernels, err)
                   : decline(decoder, err);
}

static bool give_rows(void *state, const Image *rows, Error *err)
{
    JpegDecoder *decoder = state;
    if (decoder->is_declined)
        return library->rows(&decoder->library, rows, err);
    int given = own_decoder_rows(&decoder->own, rows);
    decoder->rest.region.y += given;
    decoder->rest.region.height -= given;
    if (given == rows->shape.height)
        return true;
    Image left = {image_row(rows, given), rows->stride, rows->shape};
    left.shape.height -= given;
    return decline(decoder, err) && library->rows(&decoder->library, &left, err);
}

static bool finish_picture(void *state, Error *err)
{
    JpegDecoder *decoder = state;
    if (decoder->is_declined)
        return library->finish(&decoder->library, err);
    if (own_decoder_finish(&decoder->own))
        return true;
    decoder->rest.region = (Rect){0, 0, 1, 1}; /* only the verdict is wanted */
    return decline(decoder, err) && library->finish(&decoder->library, err);
}

static CodedInput describe(const Probe *probe)
{
    if (!probe->has_scan)
        return (CodedInput){.kind = CODED_NONE};
    return (CodedInput){.kind = CODED_JPEG, .data = probe->scan.data, .scan = &probe->scan};
}

const FormatDecoder jpeg_decoder = {
    .state = {sizeof(JpegDecoder), release},
    .start = start_picture,
    .rows = give_rows,
    .finish = finish_picture,
    .describe = describe,
};
