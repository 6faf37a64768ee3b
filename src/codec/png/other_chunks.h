/* The ancillary chunks that are neither text, EXIF, density nor colour. */
#pragma once

#include "codec/metadata/metadata.h"
#include "codec/png/chunk.h"

/* Keeps a chunk that an editor may copy, and tells of one that it may not. */
bool png_read_other_chunk(const Chunk *chunk, Metadata *metadata, Error *err);
