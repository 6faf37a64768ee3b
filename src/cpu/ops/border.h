/* A filter reads past the ends of a row. These functions supply those pixels, by the op's border
 * rule. */
#pragma once

#include "cpu/ops/ops.h"

/* Continues a row for `margin` pixels before its first and after its last. */
void extend_row(void *row, int width, size_t pixel_bytes, int margin, Border border);
/* Copies some columns of a row. They overlap it, and may pass either end. */
void gather_row(uint8_t *out, const uint8_t *row, Shape shape, Span columns, Border border);
