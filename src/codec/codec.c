/* Hands each call to the file's format, and does what the formats have in common. */
#include "codec/codec.h"

#include <stdlib.h>

#include "codec/colour/colour.h"
#include "codec/jpeg/jpeg_codec.h"
#include "codec/metadata/carry.h"
#include "codec/metadata/exif.h"
#include "codec/picture_size.h"
#include "codec/png/png_codec.h"
#include "codec/sniff.h"
#include "core/bytes.h"

enum { FULL_CHROMA_QUALITY = 90 };
/* Metadata is held as it was read, and again in the output or in a colour transform. */
enum { METADATA_COPIES = 3 };

struct Codec {
    const CodecParams *params;
    JpegDecoder *jpeg_decoder;
    JpegEncoder *jpeg_encoder;
    PngDecoder *png_decoder;
    PngEncoder *png_encoder;
    Metadata metadata; /* of no use between calls */
    ColourCache colours;
    Format decoding, encoding;
    const ColourTransform *to_srgb; /* for the rows that the decoder gives, or NULL */
};

static bool create_parts(Codec *codec, Error *err)
{
    codec->jpeg_decoder = jpeg_decoder_create(&codec->params->read, err);
    codec->jpeg_encoder = jpeg_encoder_create(&codec->params->write, err);
    codec->png_decoder = png_decoder_create(&codec->params->read, err);
    codec->png_encoder = png_encoder_create(&codec->params->write, err);
    return codec->jpeg_decoder && codec->jpeg_encoder && codec->png_decoder && codec->png_encoder;
}

Codec *codec_create(const CodecParams *params, Error *err)
{
    Codec *codec = allocate_zeroed(sizeof *codec, err);
    if (!codec)
        return NULL;
    codec->params = params;
    if (create_parts(codec, err))
        return codec;
    codec_destroy(codec);
    return NULL;
}

void codec_destroy(Codec *codec)
{
    if (!codec)
        return;
    jpeg_decoder_destroy(codec->jpeg_decoder);
    jpeg_encoder_destroy(codec->jpeg_encoder);
    png_decoder_destroy(codec->png_decoder);
    png_encoder_destroy(codec->png_encoder);
    metadata_free(&codec->metadata);
    colour_cache_free(&codec->colours);
    free(codec);
}

void codec_trim(Codec *codec, size_t limit)
{
    jpeg_decoder_trim(codec->jpeg_decoder, limit);
    jpeg_encoder_trim(codec->jpeg_encoder, limit);
    png_decoder_trim(codec->png_decoder, limit);
    png_encoder_trim(codec->png_encoder, limit);
    metadata_trim(&codec->metadata, limit);
    colour_cache_trim(&codec->colours, limit);
}

/* What takes the file's colours to sRGB, or NULL if they are to stay as they are. */
static bool find_transform(Codec *codec, const Probe *probe, const ColourTransform **transform,
                           Warnings *warnings, Error *err)
{
    *transform = NULL;
    bool is_cmyk = jpeg_is_cmyk(probe->jpeg.colour);
    if (!is_cmyk && !codec->params->read.to_srgb)
        return true;
    PixelLayout layout = is_cmyk ? PIXELS_INVERTED_CMYK : (PixelLayout)probe->shape.channels;
    return read_metadata(probe, 0, &codec->metadata, warnings, err) &&
           colour_find_transform(&codec->colours, buffer_bytes(&codec->metadata.profile), layout,
                                 transform, warnings, err);
}

/* Colours that have to be converted are needed in full, and on the host. */
static bool rule_out_shortcuts(Codec *codec, Probe *probe, Warnings *warnings, Error *err)
{
    if (!probe->jpeg.has_profile || !probe->has_luma)
        return true;
    const ColourTransform *transform;
    if (!find_transform(codec, probe, &transform, warnings, err))
        return false;
    if (transform)
        probe->has_luma = probe->has_scan = false;
    return true;
}

bool codec_probe(Codec *codec, Bytes file, Probe *probe, Warnings *warnings, Error *err)
{
    const ReadOptions *options = &codec->params->read;
    *probe = (Probe){.file = file, .format = sniff_format(file)};
    if (probe->format == FORMAT_UNKNOWN)
        return refuse_format(file, err);
    bool probed = probe->format == FORMAT_JPEG ? jpeg_probe(options, probe, warnings, err)
                                               : png_probe(probe, warnings, err);
    if (!probed || !check_picture_size(probe->shape, options->max_pixels, MAX_SIDE, err))
        return false;
    if (probe->exif.size || !probe->orientation)
        probe->orientation = exif_orientation(probe->exif);
    return rule_out_shortcuts(codec, probe, warnings, err);
}

bool decode_start(Codec *codec, const Probe *probe, const DecodeRequest *request,
                  Warnings *warnings, Error *err)
{
    const ColourTransform *transform;
    if (!find_transform(codec, probe, &transform, warnings, err))
        return false;
    bool is_cmyk = jpeg_is_cmyk(probe->jpeg.colour);
    codec->to_srgb = is_cmyk ? NULL : transform;
    codec->decoding = probe->format;
    if (probe->format == FORMAT_PNG)
        return png_decode_start(codec->png_decoder, probe, request->region, warnings, err);
    return jpeg_decode_start(codec->jpeg_decoder, probe, request, is_cmyk ? transform : NULL,
                             warnings, err);
}

bool decode_rows(Codec *codec, const Image *rows, Error *err)
{
    bool decoded = codec->decoding == FORMAT_PNG ? png_decode_rows(codec->png_decoder, rows, err)
                                                 : jpeg_decode_rows(codec->jpeg_decoder, rows, err);
    if (decoded && codec->to_srgb)
        colour_convert(codec->to_srgb, rows);
    return decoded;
}

bool decode_finish(Codec *codec, Error *err)
{
    if (codec->decoding == FORMAT_PNG)
        return png_decode_finish(codec->png_decoder, err);
    return jpeg_decode_finish(codec->jpeg_decoder, err);
}

size_t encode_memory(const Codec *codec, const Target *target)
{
    const WriteOptions *options = &codec->params->write;
    size_t picture = target->format == FORMAT_PNG ? png_encode_memory(options, target->shape)
                                                  : jpeg_encode_memory(options, target);
    return size_add(picture, METADATA_COPIES * target->source->metadata_size);
}

bool encode_start(Codec *codec, const Target *target, Error *err)
{
    if (!carry_metadata(codec->params, target, &codec->metadata, err))
        return false;
    codec->encoding = target->format;
    if (target->format == FORMAT_PNG)
        return png_encode_start(codec->png_encoder, target->shape, &codec->metadata, err);
    return jpeg_encode_start(codec->jpeg_encoder, target, &codec->metadata, err);
}

bool encode_rows(Codec *codec, const Image *rows, Error *err)
{
    if (codec->encoding == FORMAT_PNG)
        return png_encode_rows(codec->png_encoder, rows, err);
    return jpeg_encode_rows(codec->jpeg_encoder, rows, err);
}

bool encode_finish(Codec *codec, Bytes *file, Error *err)
{
    if (codec->encoding == FORMAT_PNG)
        return png_encode_finish(codec->png_encoder, file, err);
    return jpeg_encode_finish(codec->jpeg_encoder, file, err);
}

bool encode_is_baseline(const Codec *codec, const Target *target)
{
    const WriteOptions *options = &codec->params->write;
    return target->format == FORMAT_JPEG && !options->progressive && !options->optimize &&
           jpeg_can_hold(target->shape);
}

bool encode_subsamples(const WriteOptions *options)
{
    if (options->subsampling == SUBSAMPLING_BY_QUALITY)
        return options->quality < FULL_CHROMA_QUALITY;
    return options->subsampling == SUBSAMPLING_420;
}

bool encode_jpeg_head(Codec *codec, const Target *target, Bytes *head, Error *err)
{
    return carry_metadata(codec->params, target, &codec->metadata, err) &&
           jpeg_encode_head(codec->jpeg_encoder, target, &codec->metadata, head, err);
}

bool codec_same_picture(Bytes a, Bytes b, bool *same, Error *err)
{
    *same = bytes_equal(a, b);
    if (*same || sniff_format(a) != FORMAT_PNG || sniff_format(b) != FORMAT_PNG)
        return true;
    return png_same_picture(a, b, same, err);
}
