/* Writes all of a PNG that comes before its picture data. */
#pragma once

#include "codec/metadata/metadata.h"
#include "core/image.h"

bool head_write(Buffer *file, Shape shape, const Metadata *metadata, Error *err);
