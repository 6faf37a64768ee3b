/* Optimised and progressive JPEG encoding, equal to libjpeg-turbo's in every byte. Each scan gets
 * Huffman tables made for it, so its symbols are gone through twice. Every pass but the first takes
 * all the scans of a batch at once.
 *   transform.cu  converts and transforms, and keeps what the scans need of each block
 *   count.cu      finds the runs of empty blocks, and counts each scan's symbols
 *   tables.cu     makes each scan's tables and header, which settle its size
 *   pack.cu       writes its bits
 *   stuff.cu      joins the headers and the stuffed bits, for the whole batch into one run of bytes
 */
#pragma once

#include "encode_work.cuh"

/* For gray or RGB. It gives what follows the frame header, with the end marker. */
extern const LaneEncoder optimal_jpeg_encoder;
