/* Our own JPEG decoder for the CPU. It takes the files that jpeg_scan.h describes, and gives
 * exactly libjpeg-turbo's pixels. At any doubt it declines: the rows that it has given stand, and
 * the library does the rest and gives the verdict. */
#pragma once

#include "codec/jpeg/decoder/planes.h"
#include "codec/jpeg/decoder/progressive.h"
#include "codec/jpeg/decoder/sequential.h"

/* It starts as all zeros, and keeps its memory from one picture to the next. */
typedef struct {
    const JpegScan *scan;
    McuGrid grid;
    Planes planes;
    int next_mcu_row, next_row;
    Buffer blocks;
    ProgressiveDecoder progressive;
    SequentialDecoder sequential;
} OwnDecoder;

/* The kernels with which this processor beats the library on the file, or NULL. */
const JpegKernels *own_decoder_kernels(const JpegScan *scan);

/* `scan` is borrowed until the finish. */
bool own_decoder_start(OwnDecoder *decoder, const JpegScan *scan, const DecodeRequest *request,
                       const JpegKernels *kernels, Error *err);
/* Returns how many of the region's next rows it has filled. If not all, it has declined. */
int own_decoder_rows(OwnDecoder *decoder, const Image *rows);
/* Reads on to the picture's end. False declines. */
bool own_decoder_finish(OwnDecoder *decoder);
void own_decoder_free(OwnDecoder *decoder);
