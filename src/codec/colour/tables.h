/* Has Little CMS fill the tables of the op that takes RGB from a profile to sRGB. */
#pragma once

#include "core/error.h"
#include "ops/colour.h"

/* Each fills one form of the op, and sets `*filled` if the profile can take that form. Curves are
 * the faster and the more exact. A grid suits every usable profile. */
bool colour_fill_curves(Bytes profile, ColourCurves *curves, int32_t weights[3][3], bool *filled,
                        Error *err);
bool colour_fill_grid(Bytes profile, ColourGrid *grid, bool *filled, Error *err);
