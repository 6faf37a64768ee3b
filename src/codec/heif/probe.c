/* What a HEIC says of itself. The container tells all of it. */
#include "codec/heif/heif_codec.h"
#include "codec/heif/library.h"
#include "codec/held_picture.h"
#include "codec/isobmff/container_probe.h"

static bool describe_coding(const HeifContainer *container, CodedPicture *coded, Error *err)
{
    static const int chroma_halves[] = {0, 1, 2, 4};
    if (!container->coding.size)
        return error_set(err, ERR_INPUT, "a HEIC sequence without a still is not supported");
    if (!bytes_equal(container->coding, LITERAL("hvc1")))
        return error_set(err, ERR_INPUT, "HEIF that is coded as '%.4s' is not supported",
                         (const char *)container->coding.data);
    if (!container->hevc.depth || !shape_pixels(container->stored))
        return error_set(err, ERR_INPUT, "damaged HEIC: its picture is not described");
    *coded = (CodedPicture){.shape = container->stored,
                            .depth = container->hevc.depth,
                            .chroma_halves = chroma_halves[container->hevc.chroma_format],
                            .nclx = container->nclx,
                            .is_animated = container->is_sequence};
    coded->shape.channels = (coded->chroma_halves ? 3 : 1) + container->has_alpha;
    return true;
}

/* libheif holds the picture as planes of RGB at its own depth, and again as it is given to us. Of
 * the YCbCr it holds one tile at a time, and libde265 another copy. */
static size_t decode_memory(const HeifContainer *container, const CodedPicture *coded)
{
    enum { TABLES = 4 << 20 };
    size_t channels = (size_t)shape_in_colour(coded->shape).channels;
    size_t per_pixel = channels * (coded->depth > 8 ? 4 : 2);
    Shape whole = {max_int(coded->shape.width, container->tile.width),
                   max_int(coded->shape.height, container->tile.height), 0};
    size_t decoder = size_mul(coded_planes_size(coded, container->tile), 2);
    return size_add(size_mul(shape_pixels(padded_to_blocks(whole)), per_pixel),
                    size_add(decoder, TABLES));
}

bool heif_probe(const ReadOptions *options, Probe *probe, Warnings *warnings, Error *err)
{
    HeifContainer container;
    CodedPicture coded = {0};
    if (!container_open(options, probe, &container, warnings, err) ||
        !describe_coding(&container, &coded, err))
        return false;
    if (!libheif.heif_have_decoder_for_format(heif_compression_HEVC))
        return error_set(err, ERR_INPUT, "the decoder for HEIC is missing: install the package %s",
                         "libheif-plugin-libde265");
    probe->decode_memory = size_add(decode_memory(&container, &coded), probe->file.size);
    return container_describe(&container, &coded, probe, warnings, err);
}
