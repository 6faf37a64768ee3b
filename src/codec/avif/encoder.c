/* Writes 8-bit AVIF in the full range, through libavif and aom. */
#include "codec/avif/avif_codec.h"
#include "codec/avif/library.h"
#include "codec/held_picture.h"
#include "codec/metadata/plain_parts.h"

enum { FASTEST_SPEED = 9 };

typedef struct {
    HeldPicture held; /* RGB or RGBA */
    avifImage *image; /* has the metadata, and planes only while it is encoded */
    int quantizer, speed;
    avifRWData file;
} AvifEncoder;

static void drop_image(AvifEncoder *encoder)
{
    if (encoder->image)
        libavif.avifImageDestroy(encoder->image);
    encoder->image = NULL;
}

static void release(void *state)
{
    AvifEncoder *encoder = state;
    held_release(&encoder->held);
    drop_image(encoder);
    libavif.avifRWDataFree(&encoder->file);
}

static avifPixelFormat pixel_format(const Target *target)
{
    if (colour_count(target->shape.channels) == 1)
        return AVIF_PIXEL_FORMAT_YUV400;
    bool subsamples = !target_is_lossless(target) && encode_subsamples(target->options);
    return subsamples ? AVIF_PIXEL_FORMAT_YUV420 : AVIF_PIXEL_FORMAT_YUV444;
}

/* A fifth more than aom 3.6 has been seen to take. From speed 6 down it searches more widely. */
static size_t memory_needed(const Target *target)
{
    enum { QUICK = 26, THOROUGH = 44, FIRST_THOROUGH = 3, TABLES = 12 << 20, BORDERS = 128 };
    Shape shape = target->shape;
    size_t subsampled = target->options->compression < FIRST_THOROUGH ? QUICK : THOROUGH;
    size_t per_pixel = subsampled;
    if (pixel_format(target) == AVIF_PIXEL_FORMAT_YUV444)
        per_pixel += subsampled * 2 / 3;
    if (has_alpha(shape.channels)) /* it has an encoder of its own, held at the same time */
        per_pixel += subsampled * 2 / 3;
    Shape padded = {shape.width + BORDERS, shape.height + BORDERS, 0};
    return size_add(size_mul(shape_pixels(padded), per_pixel), TABLES);
}

/* The scale of avifenc and libheif, which libavif 0.11 lacks. */
static int quantizer_for(const Target *target)
{
    if (target_is_lossless(target))
        return AVIF_QUANTIZER_LOSSLESS;
    return ((100 - target->options->quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
}

/* An orientation in the EXIF, which --no-orient leaves there, becomes the file's own. */
static bool describe_image(avifImage *image, bool is_lossless, const Metadata *metadata, Error *err)
{
    const Buffer *profile = &metadata->profile, *exif = &metadata->exif, *xmp = &metadata->xmp;
    image->yuvRange = AVIF_RANGE_FULL;
    bool keeps_rgb = is_lossless && image->yuvFormat == AVIF_PIXEL_FORMAT_YUV444;
    image->matrixCoefficients =
        keeps_rgb ? AVIF_MATRIX_COEFFICIENTS_IDENTITY : AVIF_MATRIX_COEFFICIENTS_BT601;
    Density density = metadata->density;
    if (density.unit == DENSITY_ASPECT && density.x != density.y) {
        image->transformFlags |= AVIF_TRANSFORM_PASP;
        image->pasp = (avifPixelAspectRatioBox){.hSpacing = density.y, .vSpacing = density.x};
    }
    if (!profile->size) {
        image->colorPrimaries = AVIF_COLOR_PRIMARIES_BT709;
        image->transferCharacteristics = AVIF_TRANSFER_CHARACTERISTICS_SRGB;
    }
    return (AVIF_SUCCEEDS(libavif.avifImageSetProfileICC(image, profile->data, profile->size)) &&
            AVIF_SUCCEEDS(libavif.avifImageSetMetadataExif(image, exif->data, exif->size)) &&
            AVIF_SUCCEEDS(libavif.avifImageSetMetadataXMP(image, xmp->data, xmp->size))) ||
           error_out_of_memory(err);
}

static bool start_picture(void *state, const Target *target, const Metadata *metadata, Error *err)
{
    AvifEncoder *encoder = state;
    Shape shape = target->shape;
    /* Browsers read with libavif's default limits. */
    if (max_int(shape.width, shape.height) > AVIF_DEFAULT_IMAGE_DIMENSION_LIMIT ||
        shape_pixels(shape) > (uint64_t)AVIF_DEFAULT_IMAGE_SIZE_LIMIT)
        return error_set(err, ERR_OUTPUT,
                         "%dx%d is over AVIF's limit of %d pixels a side, or %d in all",
                         shape.width, shape.height, AVIF_DEFAULT_IMAGE_DIMENSION_LIMIT,
                         AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    encoder->quantizer = quantizer_for(target);
    encoder->speed = FASTEST_SPEED - target->options->compression;
    drop_image(encoder);
    encoder->image = libavif.avifImageCreate((uint32_t)shape.width, (uint32_t)shape.height, 8,
                                             pixel_format(target));
    if (!encoder->image)
        return error_out_of_memory(err);
    return describe_image(encoder->image, target_is_lossless(target), metadata, err) &&
           held_reset(&encoder->held, shape_in_colour(shape), err);
}

static bool encode(AvifEncoder *encoder, avifEncoder *library, Error *err)
{
    avifRGBImage rgb = avif_rgb_view(encoder->image, &encoder->held.picture);
    rgb.avoidLibYUV = true; /* its rounding depends on the processor */
    if (!avif_check(libavif.avifImageRGBToYUV(encoder->image, &rgb), NULL, ERR_OUTPUT, err))
        return false;
    library->codecChoice = AVIF_CODEC_CHOICE_AOM;
    library->maxThreads = 1; /* more would give other bytes */
    library->speed = encoder->speed;
    library->minQuantizer = library->maxQuantizer = encoder->quantizer;
    library->minQuantizerAlpha = library->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
    /* The default tuning, and with it the scale of quality, differs between versions. */
    if (encoder->quantizer != AVIF_QUANTIZER_LOSSLESS &&
        !AVIF_SUCCEEDS(libavif.avifEncoderSetCodecSpecificOption(library, "color:tune", "ssim")))
        return error_out_of_memory(err);
    libavif.avifRWDataFree(&encoder->file);
    return avif_check(libavif.avifEncoderWrite(library, encoder->image, &encoder->file),
                      &library->diag, ERR_OUTPUT, err);
}

static bool finish_picture(void *state, Bytes *file, Error *err)
{
    AvifEncoder *encoder = state;
    avifEncoder *library = libavif.avifEncoderCreate();
    if (!library)
        return error_out_of_memory(err);
    bool ok = encode(encoder, library, err);
    libavif.avifEncoderDestroy(library);
    drop_image(encoder);
    *file = (Bytes){encoder->file.data, encoder->file.size};
    return ok;
}

const FormatEncoder avif_encoder = {
    .state = {sizeof(AvifEncoder), release},
    .metadata_room = &plain_metadata_room,
    .memory = memory_needed,
    .start = start_picture,
    .rows = held_take_rows,
    .finish = finish_picture,
};
