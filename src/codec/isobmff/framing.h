/* How a HEIF picture is cropped, turned and mirrored to be shown. EXIF has no say in that. */
#pragma once

#include "codec/isobmff/box.h"
#include "core/buffer.h"
#include "core/image.h"

/* The crop is in the stored picture, whichever order the file gave the steps in. */
typedef struct {
    int orientation;      /* EXIF's 1 to 8 */
    double width, height; /* 0 if there is no crop */
    double dx, dy;        /* from the picture's centre to the crop's */
} Framing;

/* Adds a step, if the property is "clap", "irot" or "imir". */
void framing_add(Framing *framing, const IsoBox *property);
/* What is shown of a stored picture. A crop that reaches beyond the picture is cut to it. */
Rect framing_crop(const Framing *framing, int width, int height);

/* Takes these steps off the primary picture and its alpha, in the file's own bytes. */
bool framing_remove(Buffer *file, Error *err);
