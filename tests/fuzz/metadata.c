/* Any bytes are taken for EXIF, and for XMP. */
#include <stdlib.h>

#include "codec/metadata/exif.h"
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

    Buffer exif = copy_of(input);
    Warnings warnings = {0};
    Error err;
    require(exif_rewrite(&exif, edits, &warnings, &err));
    require(exif.size <= input.size + sizeof(uint32_t));
    buffer_free(&exif);
}

/* A second rewrite has to find nothing more to remove. */
static void check_xmp(Bytes input, const MetadataEdits *edits)
{
    Bytes guid = xmp_extension_guid(input);
    require(guid.size == 0 || guid.data + guid.size <= input.data + input.size);

    Buffer once = copy_of(input);
    if (xmp_rewrite(&once, edits)) {
        Buffer twice = copy_of(buffer_bytes(&once));
        require(once.size <= input.size);
        require(xmp_rewrite(&twice, edits) && twice.size == once.size);
        buffer_free(&twice);
    }
    buffer_free(&once);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The size picks the edits, so that the input stays plain metadata. */
    const MetadataEdits edits = {.shape = {70000, 3, 3},
                                 .upright = size & 1,
                                 .transposed = size % 3 == 0,
                                 .keep_position = size & 2,
                                 .only_position = (size & 6) == 6,
                                 .is_srgb = size & 8,
                                 .density = size & 16 ? 300 : 0};
    check_exif((Bytes){data, size}, &edits);
    check_xmp((Bytes){data, size}, &edits);
    return 0;
}
