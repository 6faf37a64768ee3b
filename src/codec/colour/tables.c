/* Little CMS reduces a transform of bytes to curves around a matrix or a 3D table, and a device
 * link shows what it chose. Taking those very stages keeps the op within rounding of the library,
 * which a table of our own sampling would miss by several levels where colours are clipped. */
#include "codec/colour/tables.h"

#include <lcms2_plugin.h>
#include <math.h>

#include "codec/colour/colorimetry.h"
#include "codec/colour/lcms.h"

/* Only a link of version 4 can hold a matrix between curves, and only one of version 2 takes a
 * table after curves without resampling it. */
static const double MATRIX_LINK = 4.3, TABLE_LINK = 2.4;

typedef struct {
    Bytes profile;
    ColourCurves *curves;
    int32_t (*weights)[3];
    ColourGrid *grid;
    bool filled;
} Filling;

static cmsStage *first_stage(cmsContext context, Bytes profile, double version,
                             cmsUInt32Number link_flags)
{
    const cmsUInt32Number flags = cmsFLAGS_GRIDPOINTS(GRID_SIDE);
    cmsHTRANSFORM transform =
        lcms_transform(context, profile, TYPE_RGB_8, (Bytes){0}, TYPE_RGB_8, flags);
    cmsHPROFILE link =
        transform ? cmsTransform2DeviceLink(transform, version, flags | link_flags) : NULL;
    const cmsPipeline *pipeline = link ? cmsReadTag(link, cmsSigAToB0Tag) : NULL;
    return pipeline ? cmsPipelineGetPtrToFirstStage(pipeline) : NULL;
}

/* The data of the stage at hand if it is of this type, and then moves on to the next; or NULL. */
static const void *take_stage(cmsStage **stage, cmsStageSignature type)
{
    if (!*stage || cmsStageType(*stage) != type)
        return NULL;
    const void *data = cmsStageData(*stage);
    *stage = cmsStageNext(*stage);
    return data;
}

static double curve_at(const _cmsStageToneCurvesData *curves, int channel, double sample)
{
    return cmsEvalToneCurveFloat(curves->TheCurves[channel], (float)sample);
}

static double within_range(double value)
{
    return fmin(fmax(value, 0), 1);
}

static int32_t scaled(double value, int scale)
{
    return (int32_t)floor(value * scale + 0.5);
}

/* Little CMS rounds to 16 bits on the way. */
static uint8_t as_level(double sample)
{
    return (uint8_t)scaled(scaled(within_range(sample), UINT16_MAX) / (double)UINT16_MAX, 255);
}

static bool fill_weights(int32_t weights[3][3], const _cmsStageMatrixData *matrix)
{
    const double most = 7.9; /* of a row's magnitudes, for its sum to fit int32 */
    for (size_t c = 0; c < 3; c++) {
        const double *row = &matrix->Double[3 * c];
        bool fits = fabs(row[0]) + fabs(row[1]) + fabs(row[2]) < most;
        if (!fits || (matrix->Offset && matrix->Offset[c] != 0))
            return false;
        for (int k = 0; k < 3; k++)
            weights[c][k] = scaled(row[k], FULL_LIGHT);
    }
    return true;
}

static bool fill_lights(ColourCurves *curves, const _cmsStageToneCurvesData *before,
                        bool gives_srgb)
{
    for (int c = 0; c < 3; c++) {
        for (int level = 0; level < 256; level++) {
            double light = curve_at(before, c, level / 255.0);
            if (!(light > -0.001 && light < 1.001))
                return false;
            if (gives_srgb)
                light = colorimetry_light(&colorimetry_srgb, as_level(light) / 255.0);
            curves->lights[c][level] = (uint16_t)scaled(within_range(light), FULL_LIGHT);
        }
    }
    return true;
}

static void fill_curves(cmsContext context, void *task)
{
    static double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    Filling *filling = task;
    cmsStage *stage = first_stage(context, filling->profile, MATRIX_LINK, 0);
    const _cmsStageToneCurvesData *before = take_stage(&stage, cmsSigCurveSetElemType);
    /* With sRGB's primaries there is no matrix, and one set of curves goes all the way. */
    const _cmsStageMatrixData *matrix = take_stage(&stage, cmsSigMatrixElemType);
    take_stage(&stage, cmsSigCurveSetElemType);
    if (!before || stage || !fill_lights(filling->curves, before, !matrix) ||
        !fill_weights(filling->weights, matrix ? matrix : &(_cmsStageMatrixData){identity, NULL}))
        return;
    const cmsToneCurve *after = cmsReverseToneCurve(lcms_srgb_curve(context));
    for (size_t light = 0; light < sizeof filling->curves->levels; light++)
        filling->curves->levels[light] =
            as_level(cmsEvalToneCurveFloat(after, (float)light / FULL_LIGHT));
    filling->filled = true;
}

static bool fill_grid_from(ColourGrid *grid, cmsStage *stage)
{
    const _cmsStageToneCurvesData *before = take_stage(&stage, cmsSigCurveSetElemType);
    const _cmsStageCLutData *table = take_stage(&stage, cmsSigCLutElemType);
    const _cmsStageToneCurvesData *after = take_stage(&stage, cmsSigCurveSetElemType);
    if (!before || !table || stage || table->HasFloatValues || table->nEntries != 3 * GRID_NODES)
        return false;
    for (int c = 0; c < 3; c++) {
        if (after && !cmsIsToneCurveLinear(after->TheCurves[c]))
            return false;
        for (int level = 0; level < 256; level++)
            grid->positions.of_level[c][level] =
                (uint16_t)scaled(within_range(curve_at(before, c, level / 255.0)), LAST_POSITION);
    }
    const uint16_t *sample = table->Tab.T;
    for (int i = 0; i < GRID_NODES; i++) {
        grid->nodes[i] = 0;
        for (int c = 0; c < 3; c++, sample++)
            grid->nodes[i] |= (uint32_t)scaled((double)*sample / UINT16_MAX, 255 << NODE_SHIFT)
                              << NODE_BITS * c;
    }
    return true;
}

static void fill_grid(cmsContext context, void *task)
{
    Filling *filling = task;
    filling->filled =
        fill_grid_from(filling->grid, first_stage(context, filling->profile, TABLE_LINK, 0)) ||
        fill_grid_from(filling->grid,
                       first_stage(context, filling->profile, TABLE_LINK, cmsFLAGS_FORCE_CLUT));
}

static bool fill(ColourWork *work, Filling filling, bool *filled, Error *err)
{
    bool ran = colour_run(work, &filling, err);
    *filled = filling.filled;
    return ran;
}

bool colour_fill_curves(Bytes profile, ColourCurves *curves, int32_t weights[3][3], bool *filled,
                        Error *err)
{
    return fill(fill_curves, (Filling){.profile = profile, .curves = curves, .weights = weights},
                filled, err);
}

bool colour_fill_grid(Bytes profile, ColourGrid *grid, bool *filled, Error *err)
{
    return fill(fill_grid, (Filling){.profile = profile, .grid = grid}, filled, err);
}
