/* Tags that measure the old pixels in forms that are kept but not rewritten. */
#pragma once

#include "codec/metadata/edits.h"

/* Warns of those that the edits make wrong. */
void exif_warn_of_stale(Bytes exif, const MetadataEdits *edits);
