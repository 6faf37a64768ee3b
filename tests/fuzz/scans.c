/* Any bytes as a TIFF, a GIF or a BMP. Every page that can be read is written to a TIFF with its
 * metadata, and that file must give the same pixels back. */
#include "codec/codec.h"
#include "codec/formats.h"
#include "core/hash.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MAX_PIXELS = 1 << 12, MAX_MEMORY = 16 << 20, MAX_FUZZED_PAGES = 8 };

typedef struct {
    Codec *codec;
    Probe probe;
    Warnings warnings;
    Error err;
    Image picture;
} Reading;

static bool decode(Reading *reading)
{
    static uint8_t pixels[MAX_PIXELS * 4];
    Shape shape = reading->probe.shape;
    DecodeRequest whole = {.reduction = 1, .region = {0, 0, shape.width, shape.height}};
    reading->picture = (Image){pixels, (size_t)shape_row_bytes(shape), shape};
    Error *err = &reading->err;
    return reading->probe.decode_memory <= MAX_MEMORY &&
           decode_start(reading->codec, &reading->probe, &whole, &reading->warnings, err) &&
           decode_rows(reading->codec, &reading->picture, err) &&
           decode_finish(reading->codec, err);
}

static Bytes encode(Reading *reading, const WriteOptions *options)
{
    Target target = {.format = &format_tiff,
                     .options = options,
                     .shape = reading->picture.shape,
                     .transform = transform_identity(),
                     .source = &reading->probe,
                     .warnings = &reading->warnings};
    Bytes file = {0};
    Error *err = &reading->err;
    require(encode_start(reading->codec, &target, err) &&
            encode_rows(reading->codec, &reading->picture, err) &&
            encode_finish(reading->codec, &file, err));
    return file;
}

/* Black and white comes back as gray, so this hashes every picture as RGBA. */
static uint64_t hash_picture(const Image *picture)
{
    static uint8_t rgba[MAX_PIXELS][4];
    size_t channels = (size_t)picture->shape.channels, count = shape_pixels(picture->shape);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = picture->pixels + i * channels;
        for (size_t colour = 0; colour < 3; colour++)
            rgba[i][colour] = pixel[channels < 3 ? 0 : colour];
        rgba[i][3] = has_alpha((int)channels) ? pixel[channels - 1] : 255;
    }
    return hash_bytes(rgba, count * sizeof *rgba, (uint64_t)picture->shape.width);
}

static bool turn_to(Reading *reading, Bytes file, int page)
{
    if (page == 0)
        return codec_probe(reading->codec, file, &reading->probe, &reading->warnings,
                           &reading->err);
    return page < reading->probe.page.count &&
           codec_probe_next_page(reading->codec, &reading->probe, &reading->warnings,
                                 &reading->err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ImageFormat *format = format_of_content((Bytes){data, size});
    if (format != &format_tiff && format != &format_gif && format != &format_bmp)
        return 0;
    /* The size picks the options, so that the input stays a plain file. */
    const ReadOptions read = {.max_pixels = MAX_PIXELS, .allow_truncated = size & 1};
    const WriteOptions write = {.compression = 1, .keep = KEEP_ALL, .colors = size & 2 ? 5 : 0};
    Reading reading = {0};
    reading.codec = codec_create(&read, &reading.err);
    require(reading.codec && format_load(&format_tiff, &reading.err));

    uint64_t hashes[MAX_FUZZED_PAGES];
    Bytes written = {0};
    int count = 0;
    while (count < MAX_FUZZED_PAGES && turn_to(&reading, (Bytes){data, size}, count) &&
           decode(&reading)) {
        hashes[count++] = hash_picture(&reading.picture);
        written = encode(&reading, &write);
    }
    for (int page = 0; page < count; page++) {
        require(turn_to(&reading, written, page) && decode(&reading));
        require(write.colors || hash_picture(&reading.picture) == hashes[page]);
    }
    codec_destroy(reading.codec);
    return 0;
}
