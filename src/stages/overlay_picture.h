/* Loads and converts the picture that `overlay` lays on top. All such pictures have alpha. */
#pragma once

#include "planner/planner.h"
#include "stages/setup.h"

/* Decodes a file and turns it upright. The picture is gray if all that shows of it is. Its pixels
 * are to be freed, even after a failure. */
bool overlay_load(Setup *setup, const char *name, Image *picture, Error *err);

/* A rectangle of the picture, once that is scaled to `whole`, which may have more colours. */
typedef struct {
    Shape whole;
    Rect rect;
} OverlayPart;

/* Computes only that part, into `result`. */
bool overlay_convert(const Planner *host, const Image *picture, OverlayPart part,
                     const Image *result);
/* Multiplies alpha by `opacity`. */
void overlay_fade(const Image *picture, double opacity);
