/* Any bytes as the boxes of an AVIF or a HEIC. The libraries have fuzzers of their own. */
#include "codec/formats.h"
#include "codec/isobmff/container_probe.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool lies_in(Bytes part, Bytes file)
{
    return !part.size || (part.data >= file.data && part.data + part.size <= file.data + file.size);
}

static void check_crop(const HeifContainer *container)
{
    Shape stored = container->stored;
    Rect crop = framing_crop(&container->framing, stored.width, stored.height);
    require(crop.x >= 0 && crop.width > 0 && crop.x + crop.width <= stored.width);
    require(crop.y >= 0 && crop.height > 0 && crop.y + crop.height <= stored.height);
}

static void remove_framing(Bytes file)
{
    Buffer copy = {0};
    Error err;
    require(buffer_append_bytes(&copy, file, &err) && framing_remove(&copy, &err));
    Probe probe = {.file = buffer_bytes(&copy), .format = &format_heif};
    HeifContainer container;
    if (container_read(&probe, &container, &err))
        require(container.framing.orientation == 1 && container.framing.width == 0);
    buffer_free(&copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Probe probe = {.file = {data, size}, .format = &format_heif};
    ReadOptions options = {.max_pixels = UINT32_MAX, .allow_truncated = true};
    Warnings warnings = {0};
    HeifContainer container;
    Error err;
    if (!has_brand(probe.file, "mif1") ||
        !container_open(&options, &probe, &container, &warnings, &err))
        return 0;
    const PlainParts *parts = &container.parts;
    require(lies_in(parts->profile, probe.file) && lies_in(parts->exif, probe.file) &&
            lies_in(parts->xmp, probe.file));
    if (shape_pixels(container.stored))
        check_crop(&container);
    remove_framing(probe.file);

    Metadata metadata = {.omissions.warnings = &warnings};
    require(container_read_metadata(&probe, KEEP_ALL, &metadata, &warnings, &err));
    metadata_free(&metadata);
    return 0;
}
