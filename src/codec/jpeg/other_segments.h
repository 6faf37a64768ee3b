/* A JPEG's comments, Photoshop's resources, and the segments that no standard describes. */
#pragma once

#include "codec/metadata/metadata.h"

/* Reads those that `keep` names, after the EXIF and the XMP, and tells of what cannot be kept. */
bool jpeg_read_other_segments(Bytes file, unsigned keep, Metadata *metadata, Error *err);
