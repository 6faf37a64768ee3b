/* Runs one op on a whole picture on the CPU, each pass as a single band. That is the reference for
 * the banded executor and for the kernels. `in` may be NULL for a source. */
#pragma once

#include "core/error.h"
#include "ops/op.h"

BEGIN_C_API

bool apply_plain(const Op *op, const Image *in, const Image *out, Error *err);
/* With the best instruction set that this processor has. */
bool apply_best(const Op *op, const Image *in, const Image *out, Error *err);

END_C_API
