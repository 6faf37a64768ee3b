/* Decodes the coefficients of a progressive file. Each scan has a reader of its own, and they go
 * through the picture side by side, a row of MCUs at a time. So the coefficients stay in cache, and
 * the picture is never held whole. */
#pragma once

#include "codec/jpeg/decoder/kernels.h"
#include "codec/jpeg/decoder/scan_reader.h"
#include "core/buffer.h"

/* It starts as all zeros, and keeps its memory from one file to the next. */
typedef struct {
    const JpegScan *file;
    const JpegKernels *kernels;
    McuGrid grid;
    Buffer scans;                /* a reader and tables for each */
    Buffer nonzero, corrections; /* a CoefficientSet for each block of a row */
    uint8_t places[BLOCK_SIZE];  /* by coefficient_bit */
} ProgressiveDecoder;

bool progressive_start(ProgressiveDecoder *decoder, const JpegScan *file,
                       const JpegKernels *kernels, Error *err);
/* Decodes the next row of MCUs into blocks that are all zeros. Only the first `wanted` components
 * come out right. False is for any doubt. */
bool progressive_decode(ProgressiveDecoder *decoder, int row, Block *blocks, int wanted);
bool progressive_finish(const ProgressiveDecoder *decoder);
void progressive_free(ProgressiveDecoder *decoder);
