/* Loads and converts the picture that `overlay` lays on top. All such pictures have alpha. */
#pragma once

#include "pipeline/planner.h"
#include "pipeline/setup.h"

/* Decodes a file and turns it upright. The picture is gray if all that shows of it is. Its pixels
 * are to be freed, even after a failure. */
bool overlay_load(Setup *setup, const char *name, Image *picture, Error *err);

/* Scales `picture` into `result`, which may have more colours. */
bool overlay_convert(const Planner *host, const Image *picture, const Image *result);

/* Multiplies alpha by `opacity`. */
void overlay_fade(const Image *picture, double opacity);
