/* Any bytes are taken for EXIF, for XMP, and for Photoshop's resources. */
#include <stdlib.h>

#include "codec/metadata/exif.h"
#include "codec/metadata/exif_excerpt.h"
#include "codec/metadata/exif_rewrite.h"
#include "codec/metadata/photoshop.h"
#include "codec/metadata/preview.h"
#include "codec/metadata/xmp.h"
#include "require.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Buffer copy_of(Bytes bytes)
{
    Buffer copy = {0};
    Error err;
    require(buffer_append_bytes(&copy, bytes, &err));
    return copy;
}

static void check_exif(Bytes input, const MetadataEdits *edits)
{
    int orientation = exif_orientation(input);
    require(orientation >= 1 && orientation <= 8);
    Density density = exif_density(input);
    require((density.x == 0) == (density.y == 0));
    require(exif_value(input, EXIF_IN_INTEROP, EXIF_INTEROP_INDEX).size <= input.size);

    Buffer exif = copy_of(input);
    Error err;
    require(exif_rewrite(&exif, edits, &err));
    require(!edits->upright || exif_orientation(buffer_bytes(&exif)) == 1);
    buffer_free(&exif);
}

/* What comes out is well formed, and a second rewrite finds nothing more to remove. */
static void check_xmp(Bytes input, const MetadataEdits *edits)
{
    Bytes guid = xmp_extension_guid(input);
    require(guid.size == 0 || guid.data + guid.size <= input.data + input.size);

    MetadataEdits unmoved = *edits;
    unmoved.stored = unmoved.shown = mapping_of_orientation(edits->stored.to, 1);
    Error err;
    Buffer once = copy_of(input);
    require(xmp_rewrite(&once, edits, &err));
    Buffer twice = copy_of(buffer_bytes(&once));
    require(xmp_rewrite(&twice, &unmoved, &err) && twice.size == once.size);
    buffer_free(&twice);
    buffer_free(&once);
}

static void check_photoshop(Bytes input, const MetadataEdits *edits)
{
    Buffer resources = copy_of(input);
    photoshop_rewrite(&resources, edits);
    require(resources.size <= input.size);
    buffer_free(&resources);
}

static void check_excerpt(Bytes input, const MetadataEdits *edits)
{
    Metadata metadata = {.exif = copy_of(input),
                         .photoshop = copy_of(input),
                         .author = copy_of(input),
                         .omissions = *edits->omissions};
    Error err;
    require(exif_excerpt(&metadata, edits->keep, edits->upright, true, &err));
    require(!exif_value(buffer_bytes(&metadata.exif), EXIF_IN_PHOTO, EXIF_MAKER_NOTE).size);
    metadata_free(&metadata);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The size picks the edits, so that the input stays plain metadata. */
    const Transform shrink_and_crop = {0.5, 0, -7, 0, 0.5, -3};
    Mapping mapping = mapping_of_orientation((Shape){70000, 90, 3}, 1 + (int)(size % 7));
    if (size % 3 == 0)
        mapping.map = transform_then(mapping.map, shrink_and_crop);
    Warnings warnings = {0};
    const MetadataEdits edits = {.stored = mapping,
                                 .shown = mapping,
                                 .keep = KEEP_ALL ^ (unsigned)(size % 61 & size % 59),
                                 .upright = size & 1,
                                 .in_place = size & 2,
                                 .is_srgb = size & 8,
                                 .density = size & 16 ? 300 : 0,
                                 .omissions = &(Omissions){.warnings = &warnings}};
    Bytes input = {data, size};
    check_exif(input, &edits);
    check_xmp(input, &edits);
    check_photoshop(input, &edits);
    check_excerpt(input, &edits);
    Bytes preview = preview_find_jpeg(input);
    require(preview.size == 0 || preview.data + preview.size <= data + size);
    return 0;
}
