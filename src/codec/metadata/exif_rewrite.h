#pragma once

#include "codec/metadata/edits.h"

/* Applies `edits`, and removes the thumbnail and any other preview. EXIF that is too damaged for
 * that is left out. */
bool exif_rewrite(Buffer *exif, const MetadataEdits *edits, Error *err);
