/* JPEG decoding, equal to libjpeg-turbo's in every byte. The passes, in order:
 *   unstuff.cu           strips stuffed zeros and restart markers, leaving plain streams of bits
 *   sequential_scans.cu  finds where each 8x8 block's bits lie in a sequential scan, in parallel
 *   first_scans.cu       does the same for the first scan of each progressive band
 *   dc.cu                sums the DC differences, and checks the stream's structure
 *   refine.cu            finds the blocks in the refinement scans, round by round
 *   idct.cu              decodes and transforms the blocks that are wanted, one to a thread
 *   progressive_idct.cu  does the same, from all of a block's scans
 *   colour.cu            upsamples chroma and converts to RGB
 * Coefficients never reach device memory. The kernels never guess: at any doubt they decline the
 * picture, and libjpeg-turbo gives the verdict. */
#pragma once

#include "decode_work.cuh"

extern const LaneDecoder jpeg_lane_decoder;
