#include "codec/colour/lcms.h"

cmsToneCurve *lcms_srgb_curve(cmsContext context)
{
    enum { IEC_61966_CURVE = 4 };
    static const double parameters[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    return cmsBuildParametricToneCurve(context, IEC_61966_CURVE, parameters);
}

cmsHPROFILE lcms_open(cmsContext context, Bytes profile, int colours)
{
    if (profile.size)
        return cmsOpenProfileFromMemTHR(context, profile.data, (cmsUInt32Number)profile.size);
    if (colours == 1)
        return cmsCreateGrayProfileTHR(context, cmsD50_xyY(), lcms_srgb_curve(context));
    return cmsCreate_sRGBProfileTHR(context);
}

cmsHTRANSFORM lcms_transform(cmsContext context, Bytes from, cmsUInt32Number from_type, Bytes to,
                             cmsUInt32Number to_type, cmsUInt32Number flags)
{
    cmsHPROFILE source = lcms_open(context, from, T_CHANNELS(from_type));
    cmsHPROFILE destination = lcms_open(context, to, T_CHANNELS(to_type));
    if (!source || !destination)
        return NULL;
    return cmsCreateTransformTHR(context, source, from_type, destination, to_type,
                                 INTENT_PERCEPTUAL, flags);
}
