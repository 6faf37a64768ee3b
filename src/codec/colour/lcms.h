/* Short ways into Little CMS, for ColourWork. Each gives NULL for a profile that is of no use. */
#pragma once

#include "codec/colour/colour_heap.h"

cmsToneCurve *lcms_srgb_curve(cmsContext context);
/* An empty profile is sRGB, or for one colour, gray with sRGB's curve. */
cmsHPROFILE lcms_open(cmsContext context, Bytes profile, int colours);
/* With the perceptual intent. */
cmsHTRANSFORM lcms_transform(cmsContext context, Bytes from, cmsUInt32Number from_type, Bytes to,
                             cmsUInt32Number to_type, cmsUInt32Number flags);
