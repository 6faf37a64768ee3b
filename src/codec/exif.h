/* EXIF, given from its TIFF header on. Nothing in it is trusted. */
#pragma once

#include "codec/metadata.h"

/* 1 to 8; 1 if none can be read. */
int exif_orientation(Bytes exif);
Density exif_density(Bytes exif);

/* Writes the edited EXIF, without its thumbnail, or leaves `out` empty if it is too damaged. */
bool exif_rewrite(Bytes exif, const MetadataEdits *edits, Buffer *out, Error *err);
