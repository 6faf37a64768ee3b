/* Makes the profiles for colour spaces that come without one. */
#include <math.h>
#include <string.h>

#include "codec/colour/lcms.h"
#include "codec/colour/profile.h"
#include "core/byte_order.h"

enum { LEVELS = 256 };
/* Several times what three tables of LEVELS and the other tags take. */
enum { MAX_PROFILE_SIZE = 8192 };

typedef struct {
    const Colorimetry *colorimetry;
    Bytes original;
    Buffer *profile;
} Making;

/* Whatever Little CMS takes from the clock or from its own version is fixed here, so that a run
 * writes the same bytes as the one before. */
static void save(cmsContext context, cmsHPROFILE made, const char *name, Buffer *profile)
{
    enum { DATE_AT = 24 };
    static const uint16_t date[6] = {2000, 1, 1};
    if (!made)
        return;
    cmsMLU *description = cmsMLUalloc(context, 1);
    cmsUInt32Number size = MAX_PROFILE_SIZE;
    cmsSetProfileVersion(made, 4.3);
    if (!cmsMLUsetASCII(description, "en", "US", name) ||
        !cmsWriteTag(made, cmsSigProfileDescriptionTag, description) ||
        !cmsSaveProfileToMem(made, profile->data, &size))
        return;
    profile->size = load_be32(profile->data);
    for (size_t i = 0; i < COUNT(date); i++)
        store_be16(profile->data + DATE_AT + 2 * i, date[i]);
}

static cmsCIExyY as_xyy(Chromaticity point)
{
    return (cmsCIExyY){(double)point.x / COLOUR_UNIT, (double)point.y / COLOUR_UNIT, 1};
}

static cmsHPROFILE create_rgb(cmsContext context, const Primaries *primaries, cmsToneCurve *curve)
{
    cmsCIExyY white = as_xyy(primaries->white);
    cmsCIExyYTRIPLE corners = {as_xyy(primaries->red), as_xyy(primaries->green),
                               as_xyy(primaries->blue)};
    return cmsCreateRGBProfileTHR(context, &white, &corners,
                                  (cmsToneCurve *[]){curve, curve, curve});
}

static cmsToneCurve *create_curve(cmsContext context, const Colorimetry *colorimetry)
{
    if (colorimetry->transfer == TRANSFER_SRGB && !colorimetry->narrow_range)
        return lcms_srgb_curve(context);
    if (colorimetry->transfer == TRANSFER_GAMMA && !colorimetry->narrow_range)
        return cmsBuildGamma(context, (double)COLOUR_UNIT / colorimetry->gamma);
    uint16_t lights[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        lights[level] = (uint16_t)lrint(UINT16_MAX * colorimetry_light(colorimetry, level / 255.0));
    return cmsBuildTabulatedToneCurve16(context, LEVELS, lights);
}

static void make_from_colorimetry(cmsContext context, void *task)
{
    const Making *making = task;
    const Colorimetry *colorimetry = making->colorimetry;
    bool is_adobe = memcmp(colorimetry, &colorimetry_adobe_rgb, sizeof *colorimetry) == 0;
    save(context, create_rgb(context, &colorimetry->primaries, create_curve(context, colorimetry)),
         is_adobe ? "Compatible with Adobe RGB (1998)" : "RGB, as the source declared it",
         making->profile);
}

/* The light of each gray level, as seen from sRGB. False if that is just sRGB's own. */
static bool measure_grays(cmsContext context, Bytes profile, uint16_t lights[LEVELS])
{
    bool is_gray = profile_colours(profile) == 1;
    cmsHTRANSFORM transform = lcms_transform(context, profile, is_gray ? TYPE_GRAY_8 : TYPE_RGB_8,
                                             (Bytes){0}, TYPE_GRAY_16, cmsFLAGS_NOOPTIMIZE);
    bool differs = false;
    for (int level = 0; transform && level < LEVELS; level++) {
        const uint8_t gray[3] = {(uint8_t)level, (uint8_t)level, (uint8_t)level};
        uint16_t shown = 0;
        cmsDoTransform(transform, gray, &shown, 1);
        double sample = (double)shown / UINT16_MAX;
        differs |= fabs(255 * sample - level) > 1;
        lights[level] = (uint16_t)lrint(UINT16_MAX * colorimetry_light(&colorimetry_srgb, sample));
    }
    return differs;
}

static void make_counterpart(cmsContext context, void *task)
{
    const Making *making = task;
    uint16_t lights[LEVELS];
    if (!measure_grays(context, making->original, lights))
        return;
    cmsToneCurve *curve = cmsBuildTabulatedToneCurve16(context, LEVELS, lights);
    if (profile_colours(making->original) == 1)
        save(context, create_rgb(context, &colorimetry_srgb.primaries, curve),
             "RGB, with the source's tone curve", making->profile);
    else
        save(context, cmsCreateGrayProfileTHR(context, cmsD50_xyY(), curve),
             "Gray, with the source's tone curve", making->profile);
}

static bool make(ColourWork *work, Making making, Error *err)
{
    making.profile->size = 0;
    return buffer_reserve(making.profile, MAX_PROFILE_SIZE, err) && colour_run(work, &making, err);
}

bool profile_from_colorimetry(const Colorimetry *colorimetry, Buffer *profile, Error *err)
{
    profile->size = 0;
    return colorimetry_is_srgb(colorimetry) ||
           make(make_from_colorimetry, (Making){.colorimetry = colorimetry, .profile = profile},
                err);
}

bool profile_counterpart(Bytes original, Buffer *profile, Error *err)
{
    return make(make_counterpart, (Making){.original = original, .profile = profile}, err);
}
