#pragma once

#include "core/base.h"

/* A camera that is set to Adobe RGB embeds no profile, and says so only in its EXIF. */
bool exif_says_adobe_rgb(Bytes exif);
