/* Follows a point of the picture through the steps that the stages have planned. */
#pragma once

#include "planner/planner.h"

/* The map from the upright picture to what the steps so far give. It reads them as the stages added
 * them, so neither merging nor the decoder's shortcuts bear on it. It fails for an op that does not
 * say how it moves points. */
bool planner_transform(const Planner *planner, Transform *transform);
