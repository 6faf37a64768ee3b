/* Photoshop's image resources, which hold IPTC, paths, thumbnails and the editor's settings. */
#pragma once

#include "codec/metadata/edits.h"

/* Leaves the IPTC. In place it also leaves what else people wrote or drew, with paths moved to
 * follow the picture. */
void photoshop_rewrite(Buffer *resources, const MetadataEdits *edits);
