/* These functions show a finished plan and release it. The Plan itself is in ops/op.h, where the
 * back ends can see it. */
#pragma once

#include <stdio.h>

#include "ops/op.h"

BEGIN_C_API

/* Keeps a plan that the caller holds until one more plan_release. */
void plan_hold(const Plan *plan);
/* Lets the cache drop the plan, once nobody else holds it. Accepts NULL. */
void plan_release(const Plan *plan);

/* Writes the plan on one line, without a line end, for --dry-run. */
void plan_describe(const Plan *plan, FILE *to);

END_C_API
