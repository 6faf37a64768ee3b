#pragma once

#include "codec/metadata/metadata.h"

/* Edits an XMP packet in place: it loses its thumbnails, its stale sizes and whatever `edits` rule
 * out. False means that it is not well-formed UTF-8 XML, and must not be written. */
bool xmp_rewrite(Buffer *xmp, const MetadataEdits *edits);

enum { XMP_GUID_SIZE = 32 };

/* The identifier of the extended XMP that a JPEG's packet refers to; empty if there is none. */
Bytes xmp_extension_guid(Bytes xmp);
