/* BMP's run-length coding of palette indices, RLE8 and RLE4. */
#pragma once

#include "codec/bmp/header.h"

typedef enum { RUNS_COMPLETE, RUNS_CUT_SHORT, RUNS_OUT_OF_BOUNDS } RunsEnd;

/* Fills `indices` with a byte for each pixel, in the order of the stored rows. Pixels that the runs
 * pass over get 0. */
RunsEnd bmp_expand_runs(const BmpHeader *header, uint8_t *indices);
