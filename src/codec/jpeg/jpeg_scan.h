/* What our decoders need to know of a JPEG that they can take: 8-bit and Huffman-coded; gray, or
 * YCbCr at 4:4:4, 4:2:2 or 4:2:0; in one sequential scan, or in progressive ones that give every
 * bit of every coefficient once; with headers that libjpeg-turbo accepts without a word. Pointers
 * lead into the file, or to the standard tables. */
#pragma once

#include "core/base.h"

/* As in a DHT segment: 16 counts, then the symbols. The counts form a valid code without the
 * all-ones word, and DC symbols are at most 15. */
typedef Bytes HuffmanSpec;

enum { MAX_CODE_BITS = 16, MAX_BLOCKS_IN_MCU = 6 };

/* The GPU counts positions in a scan in bits, and in 31 of them. */
enum { MAX_SCAN_BYTES = 255 << 20 };

/* At worst, one warp has to read the whole of an AC refinement scan. This takes it a second. */
enum { MAX_REFINEMENT_BYTES = 12 << 20 };

/* The usual encoders write 4 to 15. */
enum { MAX_PROGRESSIVE_SCANS = 24 };

typedef struct {
    uint8_t first_component, component_count; /* several only in a DC scan */
    uint8_t first, last;                      /* its band of coefficients, in zigzag order */
    uint8_t low_bit;                          /* the lowest of their bits that it gives */
    uint8_t round;             /* 0 for a band's first scan; else more than any that it refines */
    uint16_t restart_interval; /* in the scan's own MCUs; 0 for none */
    uint32_t at, size;         /* within JpegScan.data, with the marker that ends it */
    HuffmanSpec codes[3];      /* for each of its components; none in a DC refinement */
} ProgressiveScan;

typedef struct JpegScan {
    int width, height;
    int components;               /* 1 or 3 */
    int h_factor, v_factor;       /* luma blocks in an MCU: 1x1, 2x1 or 2x2; chroma has one each */
    const uint8_t *quantisers[3]; /* 64 for each component, in zigzag order */
    Bytes data;                   /* from the first coded byte to the end of the file; not empty */

    /* Of a sequential file */
    int restart_interval;     /* in MCUs; 0 for none */
    HuffmanSpec dc[2], ac[2]; /* for luma, and for both chroma components */

    int progressive_count; /* 0 in a sequential file */
    ProgressiveScan progressive[MAX_PROGRESSIVE_SCANS];
} JpegScan;
