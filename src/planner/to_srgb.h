/* Converts a picture to sRGB, as early as exactness needs and as late as it allows. */
#pragma once

#include "planner/planner.h"

/* Converts the picture from its colour space. It adds nothing to one that is sRGB already. */
bool planner_to_srgb(Planner *planner);

/* The most that a decoder may reduce a picture which is to be converted, and then shrunk `scale`
 * times. */
int conversion_max_reduction(const ColourOp *op, double scale);
/* Where simplified steps begin by converting, and `stage` then shrinks, exchanges the two
 * if photographs stay above 43 dB that way. */
void defer_conversion(Step *steps, int count, int stage);
