/* Gravity says which part of a picture a cut keeps, or where on a canvas a picture goes. */
#pragma once

#include "stages/stage.h"

/* A point of a rectangle, in shares of its sides from its centre: each is from -0.5 to 0.5. */
typedef struct {
    double x, y;
} Gravity;

/* The nine compass points, row by row, ended by NULL. */
extern const char *const compass_names[];

/* int: the index in compass_names. */
extern const ParamType param_compass;
/* Gravity: a compass point. */
extern const ParamType param_gravity;
/* Gravity: a compass point, or X%xY% from the top left corner. */
extern const ParamType param_focus;

/* Where a window of `length` starts along a `side`, so that the gravity's `share` of that side is
 * as near to the window's middle as it can be. */
double gravity_start(double share, double length, int side);

#define GRAVITY_PARAM(Args, kind, what)                                                            \
    {                                                                                              \
        .name = "gravity", .placeholder = "GRAVITY", .type = &(kind),                              \
        .at = offsetof(Args, gravity), .choices = compass_names, .keyed = true,                    \
        .fallback = "center", .help = (what)                                                       \
    }
