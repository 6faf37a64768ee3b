/* Puts into the EXIF what an output has no other place for. The EXIF has been rewritten already, or
 * is empty. */
#pragma once

#include "codec/metadata/metadata.h"

bool exif_set_density(Buffer *exif, Density density, Error *err);
bool exif_set_orientation(Buffer *exif, int orientation, Error *err);
