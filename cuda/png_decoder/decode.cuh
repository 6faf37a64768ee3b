/* PNG decoding. The passes, in order:
 *   join.cu      joins the IDAT chunks into one stream, and computes their checksums
 *   inflate.cu   inflates the stream, with a thread block for each picture
 *   unfilter.cu  undoes the rows' filters, with a thread for each row
 * At any doubt the kernels decline the picture, and the host gives the verdict. */
#pragma once

#include "decode_work.cuh"

extern const LaneDecoder png_lane_decoder;
