/* The segments that come before a JPEG's coded data. */
#pragma once

#include "codec/jpeg/jpeg_codec.h"

extern const MetadataRoom jpeg_metadata_room;

/* JFIF's segment, and metadata that fits that room. */
bool jpeg_append_metadata(Buffer *out, const Metadata *metadata, Warnings *warnings, Error *err);
/* The quantisers and the frame header, just as libjpeg-turbo writes them. If the Huffman tables are
 * the standard ones, they follow with the scan header. Any others come with the coded data. */
bool jpeg_append_headers(Buffer *out, Shape shape, const Encoding *encoding, Error *err);
