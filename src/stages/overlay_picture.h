/* Loads and converts the picture that `overlay` lays on top. All such pictures have alpha. */
#pragma once

#include "planner/planner.h"
#include "stages/setup.h"

typedef struct OverlayFile OverlayFile;

/* Decodes a file, turns it upright and multiplies its alpha by `opacity`. Stages that ask for the
 * same share one picture, which lasts as long as the pipeline. NULL on failure. */
const OverlayFile *overlay_load(Setup *setup, const char *name, double opacity, Error *err);
/* It is gray if all that shows of it is. */
Shape overlay_shape(const OverlayFile *file);

/* A rectangle of the picture, once that is scaled to `whole`, which may have more colours. */
typedef struct {
    Shape whole;
    Rect rect;
} OverlayPart;

/* Computes only that part, in the colour space of the picture being planned, and multiplies its
 * alpha by `opacity`. Plans that ask for the same share it. It is held, or NULL on failure. */
const Image *overlay_part(Planner *planner, const OverlayFile *file, OverlayPart part,
                          double opacity);
/* The same for all of it at its own size. It may have fewer colours than were asked for. */
const Image *overlay_whole(Planner *planner, const OverlayFile *file, int channels);
