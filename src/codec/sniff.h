/* Names what we cannot read: a file of another kind, or what follows a picture. */
#pragma once

#include "core/bytes.h"
#include "core/error.h"

#define JPEG_SIGNATURE LITERAL("\xff\xd8")
#define PNG_SIGNATURE LITERAL("\x89PNG\r\n\x1a\n")

/* What follows the end of a picture, named as Probe.loss is; NULL if it is only padding. */
const char *sniff_trailer(Bytes trailer);
/* Sets the error for a file of none of our formats, naming what it is if possible. Returns false.
 */
bool refuse_format(Bytes file, Error *err);
