/* Any bytes go through the probe, the metadata's readers and writers, and the decoder. */
#include <stdlib.h>
#include <string.h>

#include "codec/codec.h"
#include "codec/formats.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MAX_PIXELS = 1 << 14, MAX_ROW_BYTES = MAX_PIXELS * 4 };

/* Whatever metadata came in, what goes out is a sound header of the same picture. */
static void check_head(Codec *codec, const Probe *source, const WriteOptions *options)
{
    Warnings warnings = {0};
    Error err;
    Shape shape = {source->shape.width, source->shape.height, colour_count(source->shape.channels)};
    Target target = {.format = &format_jpeg,
                     .options = options,
                     .shape = shape,
                     .source = source,
                     .transform = transform_identity(),
                     .warnings = &warnings};
    Bytes head;
    require(encode_head(codec, &target, &head, &err));

    Probe written;
    warnings.count = 0;
    require(codec_probe(codec, head, &written, &warnings, &err));
    require(shape_equal(written.shape, shape) && warnings.count == 0);
}

/* The GPU reads what a progressive file's description points to, without asking the library. */
static void check_progression(const Probe *probe)
{
    const JpegScan *file = &probe->scan;
    for (int i = 0; i < file->progressive_count; i++) {
        const ProgressiveScan *scan = &file->progressive[i];
        size_t end = (size_t)scan->at + scan->size;
        require(scan->size >= 2 && end <= file->data.size && file->data.data[end - 2] == 0xff);
        require(scan->first_component + scan->component_count <= file->components);
        require(scan->first <= scan->last && scan->last < 64 && scan->round <= i);
    }
}

/* The library reads all of a progressive file's scans as it starts. */
static bool blames_coded_data(const Probe *probe, const Error *err)
{
    return probe->scan.progressive_count && strstr(err->message, "damaged JPEG: ");
}

static void decode(Codec *codec, const Probe *probe, int reduction)
{
    static uint8_t row[MAX_ROW_BYTES];
    Shape shape = {ceil_div(probe->shape.width, reduction), 1, probe->shape.channels};
    int height = ceil_div(probe->shape.height, reduction);
    DecodeRequest request = {.reduction = reduction, .region = {0, 0, shape.width, height}};
    Warnings warnings = {0};
    Error err;
    bool ok = decode_start(codec, probe, &request, &warnings, &err);
    /* The GPU trusts such a header without asking the library. */
    require(ok || !probe->has_scan || blames_coded_data(probe, &err));
    for (int y = 0; ok && y < height; y++)
        ok = decode_rows(codec, &(Image){row, sizeof row, shape}, &err);
    if (ok)
        decode_finish(codec, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The size picks the options, so that the input stays a plain file. */
    const ReadOptions read = {.max_pixels = MAX_PIXELS,
                              .to_srgb = size & 1,
                              .allow_truncated = size & 2,
                              .find_loss = true};
    const WriteOptions write = {.quality = 85, .keep = size & 4 ? KEEP_ALL : KEEP_ALL & ~KEEP_GPS};
    Error err;
    Codec *codec = codec_create(&read, &err);
    require(codec);
    Probe probe;
    Warnings warnings = {0};
    if (codec_probe(codec, (Bytes){data, size}, &probe, &warnings, &err) &&
        probe.format == &format_jpeg) {
        check_head(codec, &probe, &write);
        if (probe.has_scan)
            check_progression(&probe);
        decode(codec, &probe, 1 << (size / 8 % 4));
    }
    codec_destroy(codec);
    return 0;
}
