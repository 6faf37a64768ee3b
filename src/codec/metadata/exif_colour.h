#pragma once

#include "codec/metadata/ifd.h"

/* A camera that is set to Adobe RGB embeds no profile, and says so only in its EXIF. */
bool exif_says_adobe_rgb(Bytes exif);
/* The same for a main directory, such as a TIFF's page. */
bool ifd_says_adobe_rgb(const IfdFile *file, size_t directory);
