/* Plans turns by any angle. */
#pragma once

#include "planner/planner.h"

/* Turns the picture clockwise about its centre, onto a canvas of shape `out` with the same centre.
 * `fill` is in the picture's own layout and colour space. */
bool planner_rotate(Planner *planner, double radians, Shape out, const uint8_t fill[4]);
