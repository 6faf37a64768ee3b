/* The AVX2 median hands its tiles that are not opaque to this. */
#pragma once

#include "cpu/ops/tile.h"

/* The fastest filter for a median's tiles that are not opaque. */
TileFilter *median_filter_with_alpha(int size);
