/* Writes all of a PNG that comes before its picture data. */
#pragma once

#include "codec/metadata/metadata.h"
#include "codec/palette/indexed.h"

extern const MetadataRoom png_metadata_room;

/* Both replace what `file` holds. The second reads none of the rows. */
bool head_write(Buffer *file, Shape shape, const Metadata *metadata, Error *err);
bool head_write_indexed(Buffer *file, const IndexedPicture *picture, const Metadata *metadata,
                        Error *err);
