#include "codec/metadata/metadata.h"

static const size_t part_offsets[] = {
    offsetof(Metadata, profile), offsetof(Metadata, exif),       offsetof(Metadata, xmp),
    offsetof(Metadata, comment), offsetof(Metadata, png_colour), offsetof(Metadata, texts),
    offsetof(Metadata, unknown), offsetof(Metadata, photoshop),  offsetof(Metadata, extended_xmp),
    offsetof(Metadata, author),  offsetof(Metadata, rights),
};

static Buffer *part(Metadata *metadata, size_t index)
{
    return (Buffer *)((char *)metadata + part_offsets[index]);
}

void metadata_clear(Metadata *metadata)
{
    metadata->density = (Density){0};
    metadata->has_more_text = false;
    metadata->omissions = (Omissions){0};
    for (size_t i = 0; i < COUNT(part_offsets); i++)
        part(metadata, i)->size = 0;
}

void metadata_free(Metadata *metadata)
{
    for (size_t i = 0; i < COUNT(part_offsets); i++)
        buffer_free(part(metadata, i));
}

size_t metadata_size(const Metadata *metadata)
{
    size_t size = 0;
    for (size_t i = 0; i < COUNT(part_offsets); i++)
        size += ((const Buffer *)((const char *)metadata + part_offsets[i]))->size;
    return size;
}

bool metadata_over_limit(Error *err)
{
    return error_set(err, ERR_INPUT, "metadata is over the limit of %d MB",
                     MAX_METADATA_BYTES >> 20);
}

static uint32_t convert(uint32_t value, DensityUnit from, DensityUnit to)
{
    static const uint64_t micrometres[] = {
        [DENSITY_PER_INCH] = 25400,
        [DENSITY_PER_CENTIMETRE] = 10000,
        [DENSITY_PER_METRE] = 1000000,
    };
    uint64_t converted = (value * micrometres[to] + micrometres[from] / 2) / micrometres[from];
    if (converted > INT32_MAX) /* PNG's largest integer */
        return INT32_MAX;
    return converted ? (uint32_t)converted : 1;
}

Density density_in_unit(Density density, DensityUnit unit)
{
    if (density.unit == DENSITY_ASPECT || unit == DENSITY_ASPECT)
        return density;
    return (Density){unit, convert(density.x, density.unit, unit),
                     convert(density.y, density.unit, unit)};
}
