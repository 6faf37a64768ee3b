/* Writes all of a PNG that comes before its picture data. */
#pragma once

#include "codec/metadata/metadata.h"
#include "core/image.h"

extern const MetadataRoom png_metadata_room;

bool head_write(Buffer *file, Shape shape, const Metadata *metadata, Error *err);
