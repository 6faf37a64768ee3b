/* The ways in which a file names its colour space without holding a profile. A format's probe notes
 * what it finds, and which of them counts is decided in one place. */
#pragma once

#include "core/base.h"

/* As in ITU-T H.273: PNG's cICP chunk, and the nclx box of AVIF and HEIC. They describe the RGB
 * that the decoder gives, so a decoder that widens the range itself leaves `narrow_range` false. */
typedef struct {
    bool given;
    int primaries, transfer;
    bool narrow_range;
} CodePoints;

/* Chromaticities and gammas are counted in these parts of 1, as in PNG. */
enum { COLOUR_UNIT = 100000 };

typedef struct {
    uint32_t x, y;
} Chromaticity;

// clang-format off
#define D65 {31270, 32900}
// clang-format on

/* A coordinate that does not lie between 0 and 1 becomes 0. */
static inline Chromaticity chromaticity_of(double x, double y)
{
    return (Chromaticity){x > 0 && x < 1 ? (uint32_t)(x * COLOUR_UNIT) : 0,
                          y > 0 && y < 1 ? (uint32_t)(y * COLOUR_UNIT) : 0};
}

typedef struct {
    Chromaticity white, red, green, blue;
} Primaries;

/* In the order of their precedence. All zeros says nothing, which stands for sRGB. */
typedef struct {
    CodePoints code_points; /* a format in which the profile comes first leaves these out */
    bool has_profile;       /* the metadata may hold one */
    bool says_srgb;
    uint32_t gamma; /* the encoding's, so 1/2.2 is usual */
    Primaries primaries;
    bool says_adobe_rgb;
} ColourTags;
