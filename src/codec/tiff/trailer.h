/* A TIFF has no end marker, so it ends with the last byte that any of its directories leads to.
 * Some instruments put their measurements after that, and ImageJ a large stack's slices. */
#pragma once

#include "core/base.h"

/* What follows, named as Probe.loss is; or NULL. */
const char *tiff_trailer(Bytes bytes);
