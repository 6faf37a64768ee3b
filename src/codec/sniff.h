/* Tells what a file holds from its first bytes, and from those after its picture. */
#pragma once

#include "core/bytes.h"
#include "core/error.h"
#include "core/format.h"

#define JPEG_SIGNATURE LITERAL("\xff\xd8")
#define PNG_SIGNATURE LITERAL("\x89PNG\r\n\x1a\n")

Format sniff_format(Bytes file);
/* What follows the end of a picture, named as Probe.loss is; NULL if it is only padding. */
const char *sniff_trailer(Bytes trailer);
/* Sets the error for a file of FORMAT_UNKNOWN, naming what it is if possible. Returns false. */
bool refuse_format(Bytes file, Error *err);
