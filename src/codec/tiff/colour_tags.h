/* What a page's tags say of its colour space. */
#pragma once

#include "codec/colour/tags.h"
#include "codec/metadata/ifd.h"

ColourTags tiff_colour_tags(const IfdFile *file, size_t page);
