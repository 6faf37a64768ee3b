/* Hands each call to the file's format, and does what the formats have in common. */
#include "codec/codec.h"

#include <stdlib.h>

#include "codec/formats.h"
#include "codec/metadata/carry.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/exif_colour.h"
#include "codec/picture_size.h"
#include "codec/sniff.h"
#include "core/bytes.h"

/* Metadata is held as it was read, and again in the output or in a colour transform. */
enum { METADATA_COPIES = 3 };

/* A format's decoder or encoder in this thread. */
typedef struct {
    const StateType *type;
    void *state; /* NULL until it is first used */
} Instance;

struct Codec {
    const ReadOptions *options;
    Instance decoders[FORMAT_COUNT], encoders[FORMAT_COUNT];
    Metadata metadata; /* an encoder borrows it, so a decoder has to start first */
    SpaceCache spaces;
    CmykCache inks;

    /* For the pictures in hand. */
    const FormatDecoder *decoder;
    const FormatEncoder *encoder;
    void *decoding, *encoding;
};

static void *instance_state(Instance *instance, const StateType *type, Error *err)
{
    if (!instance->state)
        *instance = (Instance){type, allocate_zeroed(type->size, err)};
    return instance->state;
}

static void instance_free(Instance *instance)
{
    if (instance->state)
        instance->type->release(instance->state);
    free(instance->state);
    instance->state = NULL;
}

Codec *codec_create(const ReadOptions *options, Error *err)
{
    Codec *codec = allocate_zeroed(sizeof *codec, err);
    if (codec)
        codec->options = options;
    return codec;
}

void codec_release(Codec *codec)
{
    for (int i = 0; i < FORMAT_COUNT; i++) {
        instance_free(&codec->decoders[i]);
        instance_free(&codec->encoders[i]);
    }
    metadata_free(&codec->metadata);
    space_cache_free(&codec->spaces);
    cmyk_cache_free(&codec->inks);
}

void codec_destroy(Codec *codec)
{
    if (codec)
        codec_release(codec);
    free(codec);
}

bool codec_colour_space(Codec *codec, const Probe *probe, ColourSpace *space, Error *err)
{
    *space = (ColourSpace){0};
    if (probe->is_cmyk || !colour_may_differ(&probe->colour))
        return true;
    Warnings unheeded;
    unheeded.count = 0;
    DeclaredColour declared;
    if (!read_metadata(probe, 0, &codec->metadata, &unheeded, err) ||
        !colour_declared(&codec->spaces, &probe->colour, buffer_bytes(&codec->metadata.profile),
                         probe->shape.channels, &declared, err))
        return false;
    *space = declared.space;
    return true;
}

/* A format that has not described its samples gives 8-bit ones, unless it has scaled them. */
static bool settle_samples(const ReadOptions *options, Probe *probe, Error *err)
{
    if (probe->stored.depth)
        probe->shape.channels = stored_channels_of(&probe->stored);
    if (probe->stored.depth || !options->keeps_samples)
        return true;
    probe->stored.depth = 8;
    probe->stored.samples = probe->shape.channels;
    return !probe->is_scaled ||
           error_set(err, ERR_INPUT,
                     "--labels cannot keep its samples; it takes 8 bits, palettes, "
                     "and 1 to 16 bits of gray in PNG and TIFF");
}

static bool read_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    if (!probe->format->probe(options, probe, warnings, err) ||
        !check_picture_size(probe->shape, options->max_pixels, MAX_SIDE, err) ||
        !settle_samples(options, probe, err))
        return false;
    if (!probe->orientation)
        probe->orientation = exif_orientation(probe->exif);
    if (probe->exif.size)
        probe->colour.says_adobe_rgb = exif_says_adobe_rgb(probe->exif);
    return true;
}

/* What is painted is sRGB, so it can only join a palette that is. */
static bool fit_palette(const ReadOptions *options, Probe *probe)
{
    const Palette *painted = &options->painted;
    bool fits = !options->needs_colours && !(painted->count && colour_may_differ(&probe->colour));
    for (int i = 0; fits && i < painted->count; i++)
        fits = palette_admit(&probe->stored.palette, painted->colours[i], 1 << probe->stored.depth);
    return fits;
}

static bool fill_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    Page page = probe->page;
    int earlier_warnings = warnings->count;
    if (!read_probe(options, probe, warnings, err))
        return false;
    if (options->keeps_samples || !probe->stored.palette.count || fit_palette(options, probe))
        return true;
    ReadOptions for_colours = *options;
    for_colours.keeps_palette = false;
    *probe = (Probe){.file = probe->file, .format = probe->format, .page = page};
    warnings->count = earlier_warnings;
    warnings_add(warnings, "its palette and indices are replaced by colours");
    return read_probe(&for_colours, probe, warnings, err);
}

bool codec_probe(Codec *codec, Bytes file, Probe *probe, Warnings *warnings, Error *err)
{
    *probe = (Probe){.file = file, .format = format_of_content(file)};
    if (!probe->format)
        return refuse_format(file, err);
    return format_load(probe->format, err) && fill_probe(codec->options, probe, warnings, err);
}

bool codec_probe_next_page(Codec *codec, Probe *probe, Warnings *warnings, Error *err)
{
    *probe = (Probe){.file = probe->file, .format = probe->format, .page = probe->page};
    probe->page.index++;
    return fill_probe(codec->options, probe, warnings, err);
}

bool decode_start(Codec *codec, const Probe *probe, const DecodeRequest *request,
                  Warnings *warnings, Error *err)
{
    const CmykTransform *transform = NULL;
    if (probe->is_cmyk &&
        (!read_metadata(probe, 0, &codec->metadata, warnings, err) ||
         !cmyk_find_transform(&codec->inks, buffer_bytes(&codec->metadata.profile), &transform,
                              warnings, err)))
        return false;
    codec->decoder = probe->format->decoder;
    codec->decoding =
        instance_state(&codec->decoders[format_index(probe->format)], &codec->decoder->state, err);
    Decoding decoding = {.probe = probe,
                         .request = request,
                         .options = codec->options,
                         .cmyk_transform = transform,
                         .warnings = warnings};
    return codec->decoding && codec->decoder->start(codec->decoding, &decoding, err);
}

bool decode_rows(Codec *codec, const Image *rows, Error *err)
{
    return codec->decoder->rows(codec->decoding, rows, err);
}

bool decode_finish(Codec *codec, Error *err)
{
    return codec->decoder->finish(codec->decoding, err);
}

CodedInput decode_describe(const Probe *probe)
{
    const FormatDecoder *decoder = probe->format->decoder;
    return decoder->describe ? decoder->describe(probe) : (CodedInput){.kind = CODED_NONE};
}

bool encode_is_lossy(const Target *target)
{
    return (target->format->takes & TAKES_QUALITY) && !target_is_lossless(target);
}

bool encode_keeps_samples(const Target *target, Error *err)
{
    const StoredSamples *stored = &target->source->stored;
    const ImageFormat *format = target->format;
    if (!stored->depth || format->most_stored_bytes >= target->shape.channels)
        return true;
    if (encode_is_lossy(target))
        return error_set(err, ERR_INPUT, "a lossy %s would change its labels; see -f png",
                         format->name);
    /* WebP's encoder may change the colour of what is transparent. */
    bool may_change = has_alpha(target->shape.channels) && !format->most_stored_bytes;
    return (stored_is_plain(stored) && !may_change) ||
           error_set(err, ERR_INPUT, "%s cannot hold its labels as they are; see -f png",
                     format->name);
}

size_t encode_memory(const Target *target)
{
    return size_add(target->format->encoder->memory(target),
                    METADATA_COPIES * target->source->metadata_size);
}

/* Stored samples get the metadata of the colours that they would show. */
static bool carry_as_shown(Codec *codec, const Target *target, Error *err)
{
    const StoredSamples *stored = &target->source->stored;
    if (stored_is_plain(stored))
        return carry_metadata(codec->options, &codec->spaces, target, &codec->metadata, err);
    Probe source = *target->source;
    Target shown = *target;
    shown.source = &source;
    shown.shape.channels = source.shape.channels = stored->palette.count ? 3 : stored->samples;
    return carry_metadata(codec->options, &codec->spaces, &shown, &codec->metadata, err);
}

bool encode_check_metadata(Codec *codec, const Target *target, Error *err)
{
    Warnings unheeded;
    unheeded.count = 0;
    Target trial = *target;
    trial.warnings = &unheeded;
    return carry_as_shown(codec, &trial, err);
}

/* Readies the target's encoder, and the metadata that it is to write. */
static bool prepare_encoder(Codec *codec, const Target *target, Error *err)
{
    codec->encoder = target->format->encoder;
    codec->encoding =
        instance_state(&codec->encoders[format_index(target->format)], &codec->encoder->state, err);
    return codec->encoding &&
           (target->format == &format_none || carry_as_shown(codec, target, err));
}

bool encode_start(Codec *codec, const Target *target, Error *err)
{
    return prepare_encoder(codec, target, err) &&
           codec->encoder->start(codec->encoding, target, &codec->metadata, err);
}

bool encode_rows(Codec *codec, const Image *rows, Error *err)
{
    return codec->encoder->rows(codec->encoding, rows, err);
}

bool encode_finish(Codec *codec, Bytes *file, Error *err)
{
    return codec->encoder->finish(codec->encoding, file, err);
}

Encoding encode_describe(const Target *target)
{
    const FormatEncoder *encoder = target->format->encoder;
    return encoder->describe ? encoder->describe(target) : (Encoding){.kind = ENCODING_NONE};
}

bool encode_head(Codec *codec, const Target *target, Bytes *head, Error *err)
{
    return prepare_encoder(codec, target, err) &&
           codec->encoder->head(codec->encoding, target, &codec->metadata, head, err);
}

bool codec_same_picture(Bytes a, Bytes b, bool *same, Error *err)
{
    *same = bytes_equal(a, b);
    const ImageFormat *format = format_of_content(a);
    if (*same || !format || !format->same_picture || format_of_content(b) != format)
        return true;
    return format_load(format, err) && format->same_picture(a, b, same, err);
}
