#include "codec/metadata/exif_colour.h"

#include <math.h>

#include "codec/metadata/exif_tags.h"

/* Adobe RGB differs from sRGB in its green primary. */
static bool has_adobe_green(const IfdFile *file, size_t directory)
{
    enum { GREEN_X = 2, GREEN_Y = 3 };
    IfdEntry primaries = ifd_find(file, directory, EXIF_PRIMARY_CHROMATICITIES);
    double x = ifd_number(file, primaries, GREEN_X), y = ifd_number(file, primaries, GREEN_Y);
    return fabs(x - 0.21) < 0.002 && fabs(y - 0.71) < 0.002;
}

/* DCF's way is an uncalibrated colour space with the index R03. Editors often drop the index and
 * keep the primaries, and a few cameras write a colour space of 2, which no standard defines. */
bool ifd_says_adobe_rgb(const IfdFile *file, size_t directory)
{
    enum { UNOFFICIAL_ADOBE_RGB = 2 };
    size_t photo = ifd_target(file, ifd_find(file, directory, EXIF_PHOTO_DIRECTORY));
    size_t interop = ifd_target(file, ifd_find(file, photo, EXIF_INTEROP_DIRECTORY));
    double space = ifd_number(file, ifd_find(file, photo, EXIF_COLOUR_SPACE), 0);
    if (space == EXIF_SRGB)
        return false;
    return space == UNOFFICIAL_ADOBE_RGB ||
           bytes_start_with(ifd_value(file, ifd_find(file, interop, EXIF_INTEROP_INDEX)),
                            LITERAL("R03")) ||
           (space == EXIF_UNCALIBRATED && has_adobe_green(file, directory));
}

bool exif_says_adobe_rgb(Bytes exif)
{
    IfdFile file;
    size_t directory = ifd_open(exif, &file);
    return ifd_says_adobe_rgb(&file, directory);
}
