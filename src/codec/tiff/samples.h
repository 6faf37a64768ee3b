/* From samples as a TIFF stores them to 8-bit gray or RGB, with alpha that is not premultiplied. */
#pragma once

#include "codec/colour/cmyk.h"
#include "codec/tiff/layout.h"

/* One row of a block. With planes, the same row of the next plane lies a block further on. */
typedef struct {
    const TiffLayout *layout;
    const CmykTransform *cmyk_transform;
    const uint8_t *data;
    bool keeps_16_bits; /* as StoredSamples, of which there is one to a pixel */
} StoredRow;

/* Fills the one row of `out`, from the stored row's pixel `first` on. */
void convert_samples(const StoredRow *row, int first, const Image *out);
