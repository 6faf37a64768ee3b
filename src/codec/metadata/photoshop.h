/* Photoshop's image resources, which hold IPTC, paths, thumbnails and the editor's settings. */
#pragma once

#include "codec/metadata/edits.h"

/* Leaves the IPTC. In place it also leaves what else people wrote or drew, with paths moved to
 * follow the picture. Without KEEP_TEXT, it leaves only an excerpt of the IPTC. */
void photoshop_rewrite(Buffer *resources, const MetadataEdits *edits);
/* The first IPTC among them; empty if there is none. */
Bytes photoshop_iptc(Bytes resources);
bool photoshop_append_iptc(Buffer *resources, Bytes iptc, Error *err);
