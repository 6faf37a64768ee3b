#include <webp/encode.h>

#include "codec/held_picture.h"
#include "codec/webp/riff.h"
#include "codec/webp/webp_codec.h"

enum { SLOWEST_METHOD = 6 };

typedef struct {
    HeldPicture held; /* RGB or RGBA */
    WebPConfig config;
    WebpWrapping wrapping;
    Buffer bare, file;
} WebpEncoder;

static void release(void *state)
{
    WebpEncoder *encoder = state;
    held_release(&encoder->held);
    buffer_free(&encoder->wrapping.before);
    buffer_free(&encoder->wrapping.after);
    buffer_free(&encoder->bare);
    buffer_free(&encoder->file);
}

/* The peaks that noise reaches, with the held picture and the copies of the output. Alpha is coded
 * as a lossless picture is, with a histogram for each of up to some thousands of tiles. */
static size_t memory_needed(const Target *target)
{
    enum { LOSSY = 28, LOSSLESS = 48, TABLES = 4 << 20 };
    enum { HISTOGRAMS_PER_PIXEL = 320, ALL_HISTOGRAMS = 48 << 20 };
    size_t pixels = shape_pixels(target->shape);
    if (!target_is_lossless(target) && !has_alpha(target->shape.channels))
        return size_add(size_mul(pixels, LOSSY), TABLES);
    size_t histograms = min_size(size_mul(pixels, HISTOGRAMS_PER_PIXEL), ALL_HISTOGRAMS);
    return size_add(size_mul(pixels, LOSSLESS), histograms + TABLES);
}

static bool configure(WebPConfig *config, const Target *target)
{
    const WriteOptions *options = target->options;
    if (!WebPConfigInit(config))
        return false;
    if (target_is_lossless(target)) {
        config->exact = true; /* transparent pixels keep their colours */
        return WebPConfigLosslessPreset(config, options->compression);
    }
    config->quality = (float)options->quality;
    config->method = min_int(options->compression, SLOWEST_METHOD);
    return true;
}

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    WebpEncoder *encoder = state;
    Shape shape = target->shape;
    if (max_int(shape.width, shape.height) > WEBP_MAX_DIMENSION)
        return error_set(err, ERR_OUTPUT, "%dx%d is over WebP's limit of %d pixels a side",
                         shape.width, shape.height, WEBP_MAX_DIMENSION);
    if (!configure(&encoder->config, target))
        return error_set(err, ERR_OUTPUT, "libwebp is not the version that imgkiln was built for");
    return webp_wrapping_make(metadata, &encoder->wrapping, err) &&
           held_reset(&encoder->held, shape_in_colour(shape), err);
}

static int append_output(const uint8_t *data, size_t size, const WebPPicture *picture)
{
    return buffer_append(picture->custom_ptr, data, size, &(Error){0});
}

static bool explain(WebPEncodingError code, Error *err)
{
    switch (code) {
    case VP8_ENC_ERROR_PARTITION0_OVERFLOW:
    case VP8_ENC_ERROR_PARTITION_OVERFLOW:
    case VP8_ENC_ERROR_FILE_TOO_BIG:
        return error_set(err, ERR_OUTPUT,
                         "the picture has more detail than a lossy WebP can "
                         "hold; shrink it, lower -q or use --lossless");
    case VP8_ENC_OK: /* older versions give no cause where an allocation fails */
    case VP8_ENC_ERROR_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BAD_WRITE:
        return error_out_of_memory(err);
    default:
        return error_set(err, ERR_OUTPUT, "libwebp could not encode the picture (error %d)", code);
    }
}

static bool encode(WebpEncoder *encoder, Error *err)
{
    const Image *pixels = &encoder->held.picture;
    WebPPicture picture;
    if (!WebPPictureInit(&picture))
        return explain(VP8_ENC_ERROR_INVALID_CONFIGURATION, err);
    picture.use_argb = encoder->config.lossless;
    picture.width = pixels->shape.width;
    picture.height = pixels->shape.height;
    picture.writer = append_output;
    picture.custom_ptr = &encoder->bare;
    encoder->bare.size = 0;
    bool ok = (has_alpha(pixels->shape.channels) ? WebPPictureImportRGBA : WebPPictureImportRGB)(
                  &picture, pixels->pixels, (int)pixels->stride) &&
              WebPEncode(&encoder->config, &picture);
    WebPPictureFree(&picture);
    return ok || explain(picture.error_code, err);
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    WebpEncoder *encoder = state;
    const WebpWrapping *wrapping = &encoder->wrapping;
    if (!encode(encoder, err))
        return false;
    *file = buffer_bytes(&encoder->bare);
    if (!wrapping->before.size && !wrapping->after.size)
        return true;
    if (!webp_wrap(*file, wrapping, &encoder->file, err))
        return false;
    *file = buffer_bytes(&encoder->file);
    return true;
}

const FormatEncoder webp_encoder = {
    .state = {sizeof(WebpEncoder), release},
    .metadata_room = &plain_metadata_room,
    .memory = memory_needed,
    .start = start_picture,
    .rows = held_take_rows,
    .finish = finish_picture,
};
