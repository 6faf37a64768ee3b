/* An RGB colour space as numbers: three primaries, a white and a transfer curve. */
#pragma once

#include "codec/colour/tags.h"

BEGIN_C_API

typedef enum {
    TRANSFER_SRGB,
    TRANSFER_GAMMA,
    TRANSFER_BT709,
    TRANSFER_SMPTE240,
    TRANSFER_PQ,
    TRANSFER_HLG,
} Transfer;

/* It has no padding, so it may be compared as bytes. */
typedef struct {
    Primaries primaries;
    Transfer transfer;
    uint32_t gamma; /* the encoding's, for TRANSFER_GAMMA */
    uint32_t narrow_range;
} Colorimetry;

extern const Colorimetry colorimetry_srgb, colorimetry_adobe_rgb;

/* Each returns false for values that it does not know, or that describe no colour space. */
bool colorimetry_from_code_points(CodePoints points, Colorimetry *colorimetry);
/* Either part may be all zeros, and is then sRGB's. */
bool colorimetry_from_gamma(uint32_t gamma, Primaries primaries, Colorimetry *colorimetry);

bool colorimetry_is_srgb(const Colorimetry *colorimetry);
/* "PQ" or "HLG"; NULL for a space of standard range. */
const char *colorimetry_hdr_name(const Colorimetry *colorimetry);
/* The light that a sample stands for, both from 0 to 1. HDR is tone-mapped into that range. */
double colorimetry_light(const Colorimetry *colorimetry, double sample);

END_C_API
