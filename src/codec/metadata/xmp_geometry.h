/* The XMP properties that point at places in the picture, or count its pixels. */
#pragma once

#include "codec/metadata/edits.h"
#include "codec/metadata/xmp_tree.h"

/* Moves them with the picture, and warns of those that cannot follow. */
void xmp_move_geometry(XmpTree *tree, const MetadataEdits *edits);
