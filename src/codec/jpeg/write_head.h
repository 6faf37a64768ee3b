/* The segments that come before a JPEG's coded data. */
#pragma once

#include "codec/jpeg/jpeg_codec.h"

extern const MetadataRoom jpeg_metadata_room;

/* JFIF's segment, and metadata that fits that room. */
bool jpeg_append_metadata(Buffer *out, const Metadata *metadata, Warnings *warnings, Error *err);
/* The tables, frame header and scan header of a baseline file, just as libjpeg-turbo writes them.
 */
bool jpeg_append_baseline_headers(Buffer *out, Shape shape, const WriteOptions *options,
                                  Error *err);
