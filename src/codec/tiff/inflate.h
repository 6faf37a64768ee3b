/* Inflates a strip or a tile in libtiff's place. libtiff stops as soon as the block is full, before
 * the checksum, and so takes any damage that makes the data longer for a sound picture. */
#pragma once

#include <libdeflate.h>

#include "codec/tiff/layout.h"

/* Fills `to`, which has a block's size, with at least `rows` rows as libtiff would give them.
 * Returns false if the data is damaged. */
bool inflate_block(struct libdeflate_decompressor *inflater, const TiffFile *file,
                   const TiffLayout *layout, uint32_t block, int rows, uint8_t *to);
