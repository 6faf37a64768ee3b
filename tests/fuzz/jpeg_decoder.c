/* Whatever the bytes, our decoder gives libjpeg-turbo's pixels, warnings and verdict. */
#include "codec/codec.h"
#include "codec/formats.h"
#include "jpeg_outcome.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MAX_PIXELS = 1 << 14, BAND_HEIGHT = 5 };

/* The file's size picks the request, so that the input stays a plain file. */
static DecodeRequest request_for(Shape shape, size_t size)
{
    int reduction = 1 << (size / 2 % 4);
    int width = ceil_div(shape.width, reduction), height = ceil_div(shape.height, reduction);
    int x = size & 16 ? width / 3 : 0, y = size & 16 ? height / 3 : 0;
    return (DecodeRequest){size & 8, reduction, {x, y, width - 2 * x, height - 2 * y}};
}

static void compare(const Probe *probe, const ReadOptions *options)
{
    DecodeRequest request = request_for(probe->shape, probe->file.size);
    Decoding decoding = {.probe = probe, .request = &request, .options = options};
    void *state = calloc(1, jpeg_decoder.state.size);
    require(state);
    Outcome ours = outcome_of(&jpeg_decoder, state, decoding, BAND_HEIGHT);
    Outcome library = outcome_of_library(decoding);
    require(!outcomes_differ(&ours, &library));
    free(ours.pixels.pixels);
    free(library.pixels.pixels);
    jpeg_decoder.state.release(state);
    free(state);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ReadOptions options = {.max_pixels = MAX_PIXELS, .allow_truncated = size & 1};
    Error err;
    Codec *codec = codec_create(&options, &err);
    require(codec);
    Probe probe;
    Warnings warnings = {0};
    if (codec_probe(codec, (Bytes){data, size}, &probe, &warnings, &err) && probe.has_scan)
        compare(&probe, &options);
    codec_destroy(codec);
    return 0;
}
