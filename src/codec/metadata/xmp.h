#pragma once

#include "codec/metadata/edits.h"

/* Applies `edits`, and removes thumbnails and stale sizes. A packet that is not well-formed XML is
 * left out, since a position could hide in it. */
bool xmp_rewrite(Buffer *xmp, const MetadataEdits *edits, Error *err);

enum { XMP_GUID_SIZE = 32 };

/* The identifier of the extended XMP that a JPEG's packet refers to; empty if there is none. */
Bytes xmp_extension_guid(Bytes xmp);
