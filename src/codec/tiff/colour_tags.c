#include "codec/tiff/colour_tags.h"

#include <math.h>
#include <tiff.h>

#include "codec/metadata/exif_colour.h"

static Chromaticity chromaticity(const IfdFile *file, IfdEntry entry, size_t index)
{
    return chromaticity_of(ifd_number(file, entry, 2 * index),
                           ifd_number(file, entry, 2 * index + 1));
}

static Primaries read_primaries(const IfdFile *file, size_t page)
{
    IfdEntry white = ifd_find(file, page, TIFFTAG_WHITEPOINT);
    IfdEntry corners = ifd_find(file, page, TIFFTAG_PRIMARYCHROMATICITIES);
    if (!corners.at)
        return (Primaries){0};
    return (Primaries){white.at ? chromaticity(file, white, 0) : (Chromaticity)D65,
                       chromaticity(file, corners, 0), chromaticity(file, corners, 1),
                       chromaticity(file, corners, 2)};
}

/* The transfer function gives each level's light, in one table or in three. It counts as the power
 * curve through its midtone, if the shadows lie near that curve too. */
static uint32_t read_gamma(const IfdFile *file, size_t page)
{
    enum { UNUSABLE = 1, FEWEST_LEVELS = 16 };
    const double tolerance = 0.02;
    IfdEntry table = ifd_find(file, page, TIFFTAG_TRANSFERFUNCTION);
    size_t count = ifd_number_count(table), levels = count % 3 ? count : count / 3;
    if (levels < FEWEST_LEVELS)
        return 0;
    size_t midtone = levels / 2, shadow = levels / 4;
    double white = (double)levels - 1;
    double gamma =
        log((double)midtone / white) / log(ifd_number(file, table, midtone) / UINT16_MAX);
    double level = pow(ifd_number(file, table, shadow) / UINT16_MAX, gamma);
    bool fits = gamma > 0 && fabs(level - (double)shadow / white) < tolerance;
    return fits ? (uint32_t)lround(gamma * COLOUR_UNIT) : UNUSABLE;
}

ColourTags tiff_colour_tags(const IfdFile *file, size_t page)
{
    ColourTags tags = {.has_profile = ifd_find(file, page, TIFFTAG_ICCPROFILE).at,
                       .says_adobe_rgb = ifd_says_adobe_rgb(file, page)};
    if (!tags.has_profile && !tags.says_adobe_rgb) {
        tags.primaries = read_primaries(file, page);
        tags.gamma = read_gamma(file, page);
    }
    return tags;
}
