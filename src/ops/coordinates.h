/* These functions find the input pixel that an output pixel reads: past a picture's border, or
 * after a turn. */
#pragma once

#include "ops/op.h"

/* Mirrors about the first and last pixels, without repeating them, as often as it takes. */
PORTABLE int reflect_index(int index, int length)
{
    if (index >= 0 && index < length)
        return index;
    if (length == 1)
        return 0;
    int period = 2 * length - 2;
    int phase = (index < 0 ? -index : index) % period;
    return min_int(phase, period - phase);
}

PORTABLE int border_index(Border border, int index, int length)
{
    return border == BORDER_CLAMP ? clamp_int(index, 0, length - 1) : reflect_index(index, length);
}

typedef struct {
    int x, y;
} Point;

PORTABLE Point reorient_source(const ReorientOp *op, Shape in, int x, int y)
{
    int along = op->transpose ? y : x;
    int down = op->transpose ? x : y;
    Point source = {op->mirror_x ? in.width - 1 - along : along,
                    op->mirror_y ? in.height - 1 - down : down};
    return source;
}
