/* The code points are those of ITU-T H.273, and the HDR curves those of ITU-R BT.2100. */
#include "codec/colour/colorimetry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define ILLUMINANT_C {31000, 31600}
#define BT709 {D65, {64000, 33000}, {30000, 60000}, {15000, 6000}}
// clang-format on

enum { GAMMA_2_2 = 45455, GAMMA_2_8 = 35714, GAMMA_ADOBE = 45471 };
enum { UNSPECIFIED = 2 };

const Colorimetry colorimetry_srgb = {.primaries = BT709, .transfer = TRANSFER_SRGB};
const Colorimetry colorimetry_adobe_rgb = {
    .primaries = {D65, {64000, 33000}, {21000, 71000}, {15000, 6000}},
    .transfer = TRANSFER_GAMMA,
    .gamma = GAMMA_ADOBE,
};

static const Primaries primaries_by_code[] = {
    [1] = BT709,
    [UNSPECIFIED] = BT709,
    [4] = {ILLUMINANT_C, {67000, 33000}, {21000, 71000}, {14000, 8000}},    /* NTSC of 1953 */
    [5] = {D65, {64000, 33000}, {29000, 60000}, {15000, 6000}},             /* PAL */
    [6] = {D65, {63000, 34000}, {31000, 59500}, {15500, 7000}},             /* NTSC */
    [7] = {D65, {63000, 34000}, {31000, 59500}, {15500, 7000}},             /* SMPTE 240 */
    [8] = {ILLUMINANT_C, {68100, 31900}, {24300, 69200}, {14500, 4900}},    /* film */
    [9] = {D65, {70800, 29200}, {17000, 79700}, {13100, 4600}},             /* BT.2020 */
    [11] = {{31400, 35100}, {68000, 32000}, {26500, 69000}, {15000, 6000}}, /* DCI-P3 */
    [12] = {D65, {68000, 32000}, {26500, 69000}, {15000, 6000}},            /* Display P3 */
    [22] = {D65, {63000, 34000}, {29500, 60500}, {15500, 7700}},            /* EBU 3213 */
};

static const struct {
    int code;
    Transfer transfer;
    uint32_t gamma;
} transfers[] = {
    {1, TRANSFER_BT709, 0},
    {UNSPECIFIED, TRANSFER_SRGB, 0},
    {4, TRANSFER_GAMMA, GAMMA_2_2},
    {5, TRANSFER_GAMMA, GAMMA_2_8},
    {6, TRANSFER_BT709, 0},
    {7, TRANSFER_SMPTE240, 0},
    {8, TRANSFER_GAMMA, COLOUR_UNIT},
    {11, TRANSFER_BT709, 0},
    {12, TRANSFER_BT709, 0},
    {13, TRANSFER_SRGB, 0},
    {14, TRANSFER_BT709, 0},
    {15, TRANSFER_BT709, 0},
    {16, TRANSFER_PQ, 0},
    {18, TRANSFER_HLG, 0},
};

bool colorimetry_from_code_points(CodePoints points, Colorimetry *colorimetry)
{
    if ((size_t)points.primaries >= COUNT(primaries_by_code) ||
        !primaries_by_code[points.primaries].white.y)
        return false;
    for (size_t i = 0; i < COUNT(transfers); i++) {
        if (transfers[i].code == points.transfer) {
            *colorimetry = (Colorimetry){primaries_by_code[points.primaries], transfers[i].transfer,
                                         transfers[i].gamma, points.narrow_range};
            return true;
        }
    }
    return false;
}

/* Programs round these values in many ways. */
static bool is_near(Chromaticity a, Chromaticity b)
{
    enum { TOLERANCE = 200 };
    return llabs((long long)a.x - b.x) <= TOLERANCE && llabs((long long)a.y - b.y) <= TOLERANCE;
}

static bool are_near(const Primaries *a, const Primaries *b)
{
    return is_near(a->white, b->white) && is_near(a->red, b->red) && is_near(a->green, b->green) &&
           is_near(a->blue, b->blue);
}

/* Twice the triangle's area, with a sign that tells which way round its corners go. */
static double signed_area(Chromaticity a, Chromaticity b, Chromaticity c)
{
    return ((double)b.x - a.x) * ((double)c.y - a.y) - ((double)c.x - a.x) * ((double)b.y - a.y);
}

static bool surround_their_white(const Primaries *p)
{
    double first = signed_area(p->white, p->red, p->green);
    return first * signed_area(p->white, p->green, p->blue) > 0 &&
           first * signed_area(p->white, p->blue, p->red) > 0;
}

bool colorimetry_from_gamma(uint32_t gamma, Primaries primaries, Colorimetry *colorimetry)
{
    enum { LEAST_GAMMA = COLOUR_UNIT / 100, GREATEST_GAMMA = COLOUR_UNIT * 100, TOLERANCE = 1500 };
    static const Primaries none;
    bool is_usual =
        are_near(&primaries, &none) || are_near(&primaries, &colorimetry_srgb.primaries);
    if ((gamma && (gamma < LEAST_GAMMA || gamma > GREATEST_GAMMA)) ||
        (!is_usual && !surround_their_white(&primaries)))
        return false;
    *colorimetry = colorimetry_srgb;
    if (!is_usual)
        colorimetry->primaries = primaries;
    if (gamma && !(is_usual && abs((int)gamma - GAMMA_2_2) <= TOLERANCE)) {
        colorimetry->transfer = TRANSFER_GAMMA;
        colorimetry->gamma = gamma;
    }
    return true;
}

bool colorimetry_is_srgb(const Colorimetry *colorimetry)
{
    return memcmp(colorimetry, &colorimetry_srgb, sizeof *colorimetry) == 0;
}

const char *colorimetry_hdr_name(const Colorimetry *colorimetry)
{
    if (colorimetry->transfer == TRANSFER_PQ)
        return "PQ";
    return colorimetry->transfer == TRANSFER_HLG ? "HLG" : NULL;
}

static double pq_nits(double sample)
{
    const double m1 = 2610.0 / 16384, m2 = 2523.0 / 32;
    const double c1 = 3424.0 / 4096, c2 = 2413.0 / 128, c3 = 2392.0 / 128;
    double root = pow(sample, 1 / m2);
    return 10000 * pow(fmax(root - c1, 0) / (c2 - c3 * root), 1 / m1);
}

/* On the reference display of 1,000 nits, with its gamma of 1.2 taken channel by channel. */
static double hlg_nits(double sample)
{
    const double a = 0.17883277, b = 0.28466892, c = 0.55991073;
    double scene = sample <= 0.5 ? sample * sample / 3 : (exp((sample - c) / a) + b) / 12;
    return 1000 * pow(scene, 1.2);
}

/* Shadows and midtones keep their ratio to HDR's white of 203 nits. All that is brighter than the
 * knee shares the rest of the range, by Reinhard's curve. */
static double tone_map(double nits)
{
    const double knee = 0.5;
    double light = nits / 203;
    double excess = (light - knee) / (1 - knee);
    return light <= knee ? light : knee + (1 - knee) * excess / (1 + excess);
}

/* A power curve that starts as a straight line. */
static double with_toe(double sample, double toe_end, double slope, double offset, double power)
{
    return sample <= toe_end ? sample / slope : pow((sample + offset) / (1 + offset), power);
}

double colorimetry_light(const Colorimetry *colorimetry, double sample)
{
    enum { NARROW_BLACK = 16, NARROW_WHITE = 235 };
    if (colorimetry->narrow_range)
        sample = fmin(fmax(255 * sample - NARROW_BLACK, 0) / (NARROW_WHITE - NARROW_BLACK), 1);
    switch (colorimetry->transfer) {
    case TRANSFER_GAMMA:
        return pow(sample, (double)COLOUR_UNIT / colorimetry->gamma);
    case TRANSFER_BT709:
        return with_toe(sample, 0.081, 4.5, 0.099, 1 / 0.45);
    case TRANSFER_SMPTE240:
        return with_toe(sample, 0.0912, 4, 0.1115, 1 / 0.45);
    case TRANSFER_PQ:
        return tone_map(pq_nits(sample));
    case TRANSFER_HLG:
        return tone_map(hlg_nits(sample));
    case TRANSFER_SRGB:
        break;
    }
    return with_toe(sample, 0.04045, 12.92, 0.055, 2.4);
}
