/* Baseline JPEG decoding, equal to libjpeg-turbo's in every byte. The passes, in order:
 *   unstuff.cu  strips stuffed zeros and restart markers, leaving a plain stream of bits
 *   sync.cu     finds where each 8x8 block's bits end, in parallel
 *   dc.cu       sums the DC differences, and checks the stream's structure
 *   idct.cu     decodes and transforms the blocks that are wanted, one to a thread
 *   colour.cu   upsamples chroma and converts to RGB
 * Coefficients never reach device memory. The kernels never guess: at any doubt they decline the
 * picture, and libjpeg-turbo gives the verdict. */
#pragma once

#include "codec/jpeg/jpeg_scan.h"
#include "recorder.cuh"

struct DecodeWork {
    const JpegScan *scan;
    const uint8_t *data; /* scan->data on the card, readable to a multiple of 16 at both ends */
    const DecodeRequest *request;
    Image out;          /* of the size of jpeg_decoded_rect */
    uint32_t *declined; /* on the card; set to 1 at a doubt */
};

/* The request's region, grown to the left and upwards so that no thread straddles its edge. */
Rect jpeg_decoded_rect(const DecodeRequest *request);

/* Roughly how much device memory decoding takes beside its input and output. */
size_t jpeg_decode_footprint(const JpegScan *scan, const DecodeRequest *request);

/* False: no room. */
bool jpeg_decode_record(Recorder *recorder, const DecodeWork *works, int count);
