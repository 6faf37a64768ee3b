/* Rewrites a plan's steps into cheaper ones that give the very same pixels. */
#pragma once

#include "planner/planner.h"

/* Works in place, and returns the new count. */
int simplify_steps(Step *steps, int count);

/* Whether it is a canvas that only cuts. */
bool op_is_crop(const Op *op);
