/* EXIF, given from its TIFF header on. Nothing in it is trusted. */
#pragma once

#include "codec/metadata/exif_tags.h"
#include "codec/metadata/metadata.h"
#include "core/bytes.h"

/* It stands before the TIFF header in a JPEG, and in some PNGs. */
#define EXIF_LABEL LITERAL("Exif\0\0")

typedef enum { EXIF_IN_MAIN, EXIF_IN_PHOTO, EXIF_IN_INTEROP } ExifDirectory;

/* A tag's value as it is stored; empty if there is none. */
Bytes exif_value(Bytes exif, ExifDirectory where, unsigned tag);
/* One of a tag's unsigned integers or fractions; 0 if there is none. */
double exif_number(Bytes exif, ExifDirectory where, unsigned tag, size_t index);

Bytes exif_without_label(Bytes exif);
/* 1 to 8; 1 if none can be read. */
int exif_orientation(Bytes exif);
Density exif_density(Bytes exif);
