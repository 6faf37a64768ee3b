#include "codec/metadata/exif_colour.h"

#include <math.h>

#include "codec/metadata/exif.h"

/* Adobe RGB differs from sRGB in its green primary. */
static bool has_adobe_green(Bytes exif)
{
    enum { GREEN_X = 2, GREEN_Y = 3 };
    double x = exif_number(exif, EXIF_IN_MAIN, EXIF_PRIMARY_CHROMATICITIES, GREEN_X);
    double y = exif_number(exif, EXIF_IN_MAIN, EXIF_PRIMARY_CHROMATICITIES, GREEN_Y);
    return fabs(x - 0.21) < 0.002 && fabs(y - 0.71) < 0.002;
}

/* DCF's way is an uncalibrated colour space with the index R03. Editors often drop the index and
 * keep the primaries, and a few cameras write a colour space of 2, which no standard defines. */
bool exif_says_adobe_rgb(Bytes exif)
{
    enum { UNOFFICIAL_ADOBE_RGB = 2 };
    double space = exif_number(exif, EXIF_IN_PHOTO, EXIF_COLOUR_SPACE, 0);
    if (space == EXIF_SRGB)
        return false;
    return space == UNOFFICIAL_ADOBE_RGB ||
           bytes_start_with(exif_value(exif, EXIF_IN_INTEROP, EXIF_INTEROP_INDEX),
                            LITERAL("R03")) ||
           (space == EXIF_UNCALIBRATED && has_adobe_green(exif));
}
