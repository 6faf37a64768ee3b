/* Compares the files of the CPU's JPEG encoders with those of libjpeg-turbo, called directly.
 *
 *     cpu_jpeg_encode FIRST_SEED COUNT MAX_SIDE */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "codec/jpeg/encoder/encoder.h"
#include "codec/jpeg/write_head.h"
#include "codec/jpeg/writing.h"
#include "codec/sniff.h"
#include "gpu_jpeg/draw.h"

enum { SKIPPED = 77 };

/* They are used again and again, as a worker's are. */
typedef struct {
    OwnEncoder own;
    LibraryEncoder library;
    Buffer file;
    Error err;
} Encoders;

typedef struct {
    Image image;
    Encoding encoding;
    File expected;
} Trial;

static const Metadata no_metadata;

/* Each block is one wave. At full strength, that reaches the limits of the arithmetic, and a faint
 * one leaves long runs of zeros. */
static void draw_waves(Rng *rng, const Image *image)
{
    int channels = image->shape.channels,
        strength = draw_one_in(rng, 2) ? 128 : draw_int(rng, 1, 9);
    int side = BLOCK_SIDE << draw_int(rng, 0, 1);
    uint64_t seed = draw_bits(rng);
    for (int y = 0; y < image->shape.height; y++) {
        for (int at = 0; at < shape_row_bytes(image->shape); at++) {
            int x = at / channels;
            Rng block = {seed + (uint64_t)(y / side * MAX_SIDE + x / side)};
            int across = fdct_weight(x * BLOCK_SIDE / side % BLOCK_SIDE, draw_int(&block, 0, 7));
            int down = fdct_weight(y * BLOCK_SIDE / side % BLOCK_SIDE, draw_int(&block, 0, 7));
            bool is_light = (across * down > 0) == (draw_bits(&block) >> at % channels & 1);
            image_row(image, y)[at] = clamp_byte(MID_GRAY + (is_light ? strength : -strength));
        }
    }
}

static Trial draw_trial(Rng *rng, int max_side)
{
    static const EncodingKind kinds[] = {ENCODING_BASELINE_JPEG, ENCODING_OPTIMISED_JPEG,
                                         ENCODING_PROGRESSIVE_JPEG, ENCODING_PROGRESSIVE_JPEG};
    Shape shape = draw_shape(rng, max_side);
    size_t stride = (size_t)shape_row_bytes(shape);
    Trial trial = {.image = {malloc(stride * (size_t)shape.height), stride, shape}};
    if (!trial.image.pixels)
        abort();
    (draw_one_in(rng, 5) ? draw_waves : draw_picture)(rng, &trial.image);
    if (draw_one_in(rng, 4))
        draw_pattern(rng, &trial.image);

    Encoding *encoding = &trial.encoding;
    encoding->kind = DRAW_FROM(rng, kinds);
    encoding->quality = draw_quality(rng);
    encoding->subsample = !draw_one_in(rng, 3);
    int factor = encoding->subsample && shape.channels == 3 ? 2 : 1;
    Coding coding = {.quality = encoding->quality,
                     .h_factor = factor,
                     .v_factor = factor,
                     .optimize = encoding->kind == ENCODING_OPTIMISED_JPEG,
                     .progressive = encoding->kind == ENCODING_PROGRESSIVE_JPEG};
    trial.expected = reference_encode(&trial.image, &coding);
    return trial;
}

static bool start_own(Encoders *with, const EncoderKernels *kernels, const Trial *trial)
{
    Shape shape = trial->image.shape;
    with->file.size = 0;
    return buffer_append_bytes(&with->file, JPEG_SIGNATURE, &with->err) &&
           jpeg_append_metadata(&with->file, &no_metadata, NULL, &with->err) &&
           jpeg_append_headers(&with->file, shape, &trial->encoding, &with->err) &&
           own_encoder_start(&with->own, kernels, shape, &trial->encoding, &with->file, &with->err);
}

/* Gives the first `height` rows, in bands that do not outlast their calls. */
static bool feed_own(Encoders *with, Rng *rng, const Image *image, int height)
{
    int tallest = draw_one_in(rng, 2) ? 3 : 40;
    bool ok = true;
    for (int y = 0, rows; ok && y < height; y += rows) {
        rows = min_int(draw_int(rng, 1, tallest), height - y);
        Image band = image_band(image, y, rows);
        size_t size = band.stride * (size_t)rows;
        if (!(band.pixels = malloc(size)))
            abort();
        memcpy(band.pixels, image_row(image, y), size);
        ok = own_encoder_rows(&with->own, &band, &with->err);
        free(band.pixels);
    }
    return ok;
}

static bool encode_own(Encoders *with, const EncoderKernels *kernels, Rng *rng, const Trial *trial)
{
    int height = trial->image.shape.height;
    bool abandons_one = draw_one_in(rng, 8);
    if (abandons_one &&
        !(start_own(with, kernels, trial) && feed_own(with, rng, &trial->image, height / 2)))
        return false;
    return start_own(with, kernels, trial) && feed_own(with, rng, &trial->image, height) &&
           own_encoder_finish(&with->own, &with->err);
}

static bool encode_with_library(Encoders *with, const Trial *trial)
{
    const Encoding *encoding = &trial->encoding;
    WriteOptions options = {.quality = encoding->quality,
                            .subsampling = encoding->subsample ? SUBSAMPLING_420 : SUBSAMPLING_444,
                            .optimize = encoding->kind == ENCODING_OPTIMISED_JPEG,
                            .progressive = encoding->kind == ENCODING_PROGRESSIVE_JPEG};
    Target target = {.options = &options, .shape = trial->image.shape};
    return library_encoder_start(&with->library, &target, &no_metadata, &with->file, &with->err) &&
           library_encoder_rows(&with->library, &trial->image, &with->err) &&
           library_encoder_finish(&with->library, &with->err);
}

static bool wrote_expected(Encoders *with, const Trial *trial, const char *name)
{
    File want = trial->expected;
    size_t same = 0;
    while (same < min_size(want.size, with->file.size) && want.data[same] == with->file.data[same])
        same++;
    Shape shape = trial->image.shape;
    return same == max_size(want.size, with->file.size) ||
           error_set(&with->err, ERR_OUTPUT,
                     "%s: %dx%dx%d, encoding %d at quality %d differs from byte %zu of %zu", name,
                     shape.width, shape.height, shape.channels, (int)trial->encoding.kind,
                     trial->encoding.quality, same, want.size);
}

static bool try_seed(Encoders *with, uint64_t seed, int max_side)
{
    const EncoderKernels *avx2 = jpeg_avx2_encoder_kernels();
    Rng rng = {seed};
    Trial trial = draw_trial(&rng, max_side);
    bool ok =
        encode_with_library(with, &trial) && wrote_expected(with, &trial, "library") &&
        encode_own(with, &jpeg_plain_encoder_kernels, &rng, &trial) &&
        wrote_expected(with, &trial, "plain") &&
        (!avx2 || (encode_own(with, avx2, &rng, &trial) && wrote_expected(with, &trial, "AVX2")));
    free(trial.image.pixels);
    free(trial.expected.data);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
#ifdef __x86_64__
    if (!jpeg_avx2_encoder_kernels())
        return SKIPPED;
#endif
    static Encoders encoders;
    uint64_t seed = strtoull(argv[1], NULL, 10), end = seed + strtoull(argv[2], NULL, 10);
    int max_side = (int)strtol(argv[3], NULL, 10);
    while (seed < end && try_seed(&encoders, seed, max_side))
        seed++;
    if (seed < end)
        printf("%s\nreplay: %s %" PRIu64 " 1 %d\n", encoders.err.message, argv[0], seed, max_side);
    own_encoder_free(&encoders.own);
    library_encoder_free(&encoders.library);
    buffer_free(&encoders.file);
    return seed < end;
}
