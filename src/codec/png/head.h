/* Writes all of a PNG that comes before its picture data. */
#pragma once

#include "codec/metadata/metadata.h"
#include "codec/palette/stored.h"

extern const MetadataRoom png_metadata_room;

/* Each replaces what `file` holds, and reads none of the rows. */
bool head_write(Buffer *file, Shape shape, const Metadata *metadata, Error *err);
bool head_write_indexed(Buffer *file, const IndexedPicture *picture, const Metadata *metadata,
                        Error *err);
bool head_write_stored(Buffer *file, Shape shape, const StoredSamples *stored,
                       const Metadata *metadata, Error *err); /* with no palette */
