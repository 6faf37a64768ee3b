#include "codec/metadata/exif_stale.h"

#include "codec/metadata/exif.h"

enum { WANG_ANNOTATIONS = 32932, ZEISS_SEM = 34118, FEI_SEM = 34682, IMAGEJ_OVERLAYS = 50839 };

static const struct {
    unsigned tag;
    const char *sign; /* what its value has to hold */
    const char *name;
} measurements[] = {
    {EXIF_DESCRIPTION, "\nunit=", "ImageJ's scale"},
    {EXIF_DESCRIPTION, "<OME", "the OME-XML's sizes"},
    {EXIF_DESCRIPTION, "{\"shape\":", "the description's shape"},
    {EXIF_DESCRIPTION, "|MPP = ", "the slide's scale"},
    {WANG_ANNOTATIONS, "", "the annotations' places"},
    {ZEISS_SEM, "", "the microscope's scale"},
    {FEI_SEM, "", "the microscope's scale"},
    {IMAGEJ_OVERLAYS, "Iout", "ImageJ's selections"},
};

static void warn(const MetadataEdits *edits, const char *name)
{
    warnings_add(edits->omissions->warnings, "the picture was moved or resized, but not %s", name);
}

void exif_warn_of_stale(Bytes exif, const MetadataEdits *edits)
{
    const Mapping *mapping = &edits->stored;
    if (transform_is_identity(mapping->map) && mapping_keeps_frame(mapping))
        return;
    for (size_t i = 0; i < COUNT(measurements); i++)
        if (bytes_find(exif_value(exif, EXIF_IN_MAIN, measurements[i].tag),
                       bytes_of_text(measurements[i].sign)))
            warn(edits, measurements[i].name);
    if (exif_number(exif, EXIF_IN_MAIN, EXIF_X_POSITION, 0) > 0 ||
        exif_number(exif, EXIF_IN_MAIN, EXIF_Y_POSITION, 0) > 0)
        warn(edits, "its position on the page");
}
