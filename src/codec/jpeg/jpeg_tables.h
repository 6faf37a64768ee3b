/* The tables of ITU-T T.81, annex K. `chroma` is 0 for luma and 1 for chroma. */
#pragma once

#include "codec/jpeg/jpeg_scan.h"

BEGIN_C_API

/* Scaled as libjpeg scales them for a baseline file, in zigzag order. */
void jpeg_standard_quantisers(int quality, int chroma, uint8_t quantisers[64]);
HuffmanSpec jpeg_standard_dc(int chroma);
HuffmanSpec jpeg_standard_ac(int chroma);

END_C_API
