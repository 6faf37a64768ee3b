/* Probes and decodes through libavif. The crop and the orientation, which it leaves undone, and the
 * metadata come from the container. */
#include "codec/avif/av1.h"
#include "codec/avif/avif_codec.h"
#include "codec/avif/library.h"
#include "codec/held_picture.h"
#include "codec/isobmff/container_probe.h"
#include "codec/picture_size.h"

/* Gives NULL on failure. */
static avifDecoder *parse(Bytes file, const HeifContainer *container, Error *err)
{
    avifDecoder *decoder = libavif.avifDecoderCreate();
    if (!decoder) {
        error_out_of_memory(err);
        return NULL;
    }
    decoder->requestedSource =
        container->is_sequence ? AVIF_DECODER_SOURCE_TRACKS : AVIF_DECODER_SOURCE_PRIMARY_ITEM;
    decoder->strictFlags = AVIF_STRICT_DISABLED; /* older writers break its rules */
    decoder->ignoreExif = decoder->ignoreXMP = true;
    decoder->imageDimensionLimit = MAX_SIDE;
    avifResult result = libavif.avifDecoderSetIOMemory(decoder, file.data, file.size);
    if (result == AVIF_RESULT_OK)
        result = libavif.avifDecoderParse(decoder);
    if (avif_check(result, &decoder->diag, ERR_INPUT, err))
        return decoder;
    libavif.avifDecoderDestroy(decoder);
    return NULL;
}

static CodedPicture coded_picture(const avifDecoder *decoder)
{
    static const int chroma_halves[AVIF_PIXEL_FORMAT_COUNT] = {[AVIF_PIXEL_FORMAT_YUV420] = 1,
                                                               [AVIF_PIXEL_FORMAT_YUV422] = 2,
                                                               [AVIF_PIXEL_FORMAT_YUV444] = 4};
    const avifImage *image = decoder->image;
    int colours = image->yuvFormat == AVIF_PIXEL_FORMAT_YUV400 ? 1 : 3;
    return (CodedPicture){
        .shape = {(int)image->width, (int)image->height, colours + (decoder->alphaPresent != 0)},
        .depth = (int)image->depth,
        .chroma_halves = chroma_halves[image->yuvFormat],
        .nclx = {true, image->colorPrimaries, image->transferCharacteristics, false},
        .has_profile = image->icc.size > 0,
        .is_animated = decoder->imageCount > 1,
    };
}

static Shape largest_frame(const HeifContainer *container, Shape picture)
{
    return padded_to_blocks(container->is_sequence || !container->tile.width ? picture
                                                                             : container->tile);
}

/* Each tile has a decoder of its own, and all are held at once. Their planes are copied to join a
 * grid or to add film grain. */
static size_t decode_memory(const HeifContainer *container, const CodedPicture *coded)
{
    enum { PER_DECODER = 1 << 20 };
    Shape frame = largest_frame(container, coded->shape);
    size_t frames = max_size(container->tile_count / (container->has_alpha ? 2 : 1), 1);
    size_t tiles = size_mul(coded_planes_size(coded, frame) + shape_pixels(frame) / 2, frames);
    size_t rgb = size_mul(shape_pixels(coded->shape), shape_in_colour(coded->shape).channels);
    return size_add(size_add(tiles, (container->tile_count + 1) * PER_DECODER),
                    size_add(coded_planes_size(coded, coded->shape), rgb));
}

bool avif_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    HeifContainer container;
    if (!container_open(options, probe, &container, warnings, err))
        return false;
    if (shape_pixels(container.stored) > (uint64_t)AVIF_DEFAULT_IMAGE_SIZE_LIMIT)
        return error_set(err, ERR_INPUT, "%dx%d is over libavif's limit of %d pixels",
                         container.stored.width, container.stored.height,
                         AVIF_DEFAULT_IMAGE_SIZE_LIMIT);
    avifDecoder *decoder = parse(probe->file, &container, err);
    if (!decoder)
        return false;
    CodedPicture coded = coded_picture(decoder);
    /* RGB is stored as it is only for that purpose. YCbCr has lost something in any case. */
    probe->is_lossless = coded.chroma_halves ? decoder->image->matrixCoefficients ==
                                                   AVIF_MATRIX_COEFFICIENTS_IDENTITY
                                             : av1_is_lossless(container.first_tile);
    if (!container.parts.profile.size)
        probe->metadata_size = decoder->image->icc.size;
    libavif.avifDecoderDestroy(decoder);
    if (container.has_alpha && !container.is_sequence && !has_alpha(coded.shape.channels))
        return error_set(err, ERR_INPUT, "libavif %s cannot read this AVIF's alpha, which %s",
                         libavif.avifVersion(), "is damaged or stored tile by tile");
    probe->decode_memory = decode_memory(&container, &coded);
    return check_picture_size(coded.shape, options->max_pixels, MAX_SIDE, err) &&
           container_describe(&container, &coded, probe, warnings, err);
}

bool avif_read_metadata(const Probe *probe, unsigned keep, Metadata *metadata, Warnings *warnings,
                        Error *err)
{
    if (!container_read_metadata(probe, keep, metadata, warnings, err))
        return false;
    if (metadata->profile.size || !probe->colour.has_profile)
        return true;
    /* Only the sequence's track has it. */
    avifDecoder *decoder = parse(probe->file, &(HeifContainer){.is_sequence = true}, err);
    if (!decoder)
        return false;
    avifRWData profile = decoder->image->icc;
    bool ok = buffer_append(&metadata->profile, profile.data, profile.size, err);
    libavif.avifDecoderDestroy(decoder);
    return ok;
}

static bool decode(avifDecoder *decoder, const HeifContainer *container, HeldPicture *held,
                   Error *err)
{
    Shape shape = coded_picture(decoder).shape;
    /* The AV1 data may ask for more than the header did, and so than the budget has given. */
    decoder->imageSizeLimit =
        (uint32_t)min_size(shape_pixels(largest_frame(container, shape)), decoder->imageSizeLimit);
    if (!avif_check(libavif.avifDecoderNextImage(decoder), &decoder->diag, ERR_INPUT, err))
        return false;
    if (!shape_equal(coded_picture(decoder).shape, shape))
        return error_set(err, ERR_INPUT, "damaged AVIF: its picture is not what its header says");
    if (!held_reset(held, shape_in_colour(shape), err))
        return false;
    const avifImage *image = decoder->image;
    avifRGBImage rgb = avif_rgb_view(image, &held->picture);
    /* libyuv takes half the time, but in these cases it errs by several levels. */
    rgb.avoidLibYUV = image->yuvRange == AVIF_RANGE_LIMITED || image->depth > 8;
    if (!avif_check(libavif.avifImageYUVToRGB(image, &rgb), NULL, ERR_INPUT, err))
        return false;
    held_select(held, framing_crop(&container->framing, shape.width, shape.height));
    return true;
}

static bool start_picture(void *state, const Decoding *decoding, Error *err)
{
    HeifContainer container;
    if (!container_read(decoding->probe, &container, err))
        return false;
    avifDecoder *decoder = parse(decoding->probe->file, &container, err);
    if (!decoder)
        return false;
    bool ok = decode(decoder, &container, state, err);
    libavif.avifDecoderDestroy(decoder);
    if (ok)
        held_select(state, decoding->request->region);
    return ok;
}

const FormatDecoder avif_decoder = {
    .state = {sizeof(HeldPicture), held_release},
    .start = start_picture,
    .rows = held_give_rows,
    .finish = held_finish,
};
