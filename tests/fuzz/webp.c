/* Any bytes as a WebP: through the chunks, the metadata, the decoder and the writer of chunks. */
#include "codec/formats.h"
#include "codec/held_picture.h"
#include "codec/metadata/carry.h"
#include "codec/metadata/exif.h"
#include "codec/metadata/exif_amend.h"
#include "codec/metadata/ifd.h"
#include "codec/webp/riff.h"
#include "require.h"

enum { MAX_FUZZED_PIXELS = 1 << 14 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What is put into any EXIF must be found there. */
static void amend(Buffer *exif)
{
    Error err;
    IfdFile file;
    size_t directory = ifd_open(buffer_bytes(exif), &file);
    if (exif->size && !ifd_exists(&file, directory))
        return;
    require(exif_set_density(exif, (Density){DENSITY_PER_INCH, 300, 200}, &err));
    require(exif_set_orientation(exif, 7, &err));
    require(exif_density(buffer_bytes(exif)).y == 200 && exif_orientation(buffer_bytes(exif)) == 7);
}

/* The metadata must come back from a file that is written with it. */
static void rewrap(const Probe *probe, const WebpLayout *layout)
{
    Metadata metadata = {0};
    WebpWrapping wrapping = {0};
    Buffer file = {0};
    WebpLayout again;
    Error err;
    require(read_metadata(probe, KEEP_ALL, &metadata, &(Warnings){0}, &err));
    amend(&metadata.exif);
    if (!layout->frame_count && !layout->lacks_end) {
        require(webp_wrapping_make(&metadata, &wrapping, &err));
        require(webp_wrap(probe->file, &wrapping, &file, &err));
        require(webp_layout_read(buffer_bytes(&file), &again, &err));
        require(bytes_equal(again.frame, layout->frame) && !again.lacks_end);
    }
    buffer_free(&file);
    buffer_free(&wrapping.before);
    buffer_free(&wrapping.after);
    metadata_free(&metadata);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Probe probe = {.file = {data, size}, .format = &format_webp};
    ReadOptions options = {.allow_truncated = size % 4 == 0};
    Warnings warnings = {0};
    WebpLayout layout;
    Error err;
    if (!format_webp.sniff(probe.file) || !format_webp.probe(&options, &probe, &warnings, &err))
        return 0;
    require(webp_layout_read(probe.file, &layout, &err));
    rewrap(&probe, &layout);
    if (shape_pixels(probe.shape) > MAX_FUZZED_PIXELS)
        return 0;
    HeldPicture held = {0};
    DecodeRequest whole = {.reduction = 1, .region = {0, 0, probe.shape.width, probe.shape.height}};
    Decoding decoding = {
        .probe = &probe, .request = &whole, .options = &options, .warnings = &warnings};
    if (format_webp.decoder->start(&held, &decoding, &err))
        require(shape_equal(held.rest.shape, probe.shape));
    held_release(&held);
    return 0;
}
