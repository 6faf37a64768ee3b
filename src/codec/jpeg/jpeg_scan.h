/* What the GPU needs to know of a JPEG that it can decode: 8-bit, sequential and Huffman-coded;
 * gray, or YCbCr at 4:4:4, 4:2:2 or 4:2:0; in one scan; with a header that libjpeg-turbo accepts
 * without a word. Pointers lead into the file, or to the standard tables. */
#pragma once

#include "core/base.h"

/* As in a DHT segment: 16 counts, then the symbols. The counts form a valid code without the
 * all-ones word, and DC symbols are at most 15. */
typedef Bytes HuffmanSpec;

/* The GPU counts positions in a scan in bits, and in 31 of them. */
enum { MAX_SCAN_BYTES = 255 << 20 };

typedef struct JpegScan {
    int width, height;
    int components;               /* 1 or 3 */
    int h_factor, v_factor;       /* luma blocks in an MCU: 1x1, 2x1 or 2x2; chroma has one each */
    int restart_interval;         /* in MCUs; 0 for none */
    const uint8_t *quantisers[3]; /* 64 for each component, in zigzag order */
    HuffmanSpec dc[2], ac[2];     /* for luma, and for both chroma components */
    Bytes data;                   /* from the first coded byte to the end of the file; not empty */
} JpegScan;
