/* EXIF, given from its TIFF header on. Nothing in it is trusted. */
#pragma once

#include "codec/metadata.h"

/* 1 to 8; 1 if none can be read. */
int exif_orientation(Bytes exif);
Density exif_density(Bytes exif);

/* Applies `edits` and removes the thumbnail. What is too damaged for that is left out, with a
 * warning. */
bool exif_rewrite(Buffer *exif, const MetadataEdits *edits, Warnings *warnings, Error *err);
