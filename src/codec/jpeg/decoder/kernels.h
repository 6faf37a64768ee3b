/* The decoder's work on whole blocks and rows. The plain C says what it is, and a twin in AVX2
 * gives the same bytes. */
#pragma once

#include "codec/jpeg/chroma.h"
#include "codec/jpeg/decoder/block.h"

/* Blocks that have the same place in neighbouring MCUs. */
typedef struct {
    Block *first;
    int count, step;
} BlockRow;

typedef struct {
    Block steps;
    Block limits; /* the largest magnitudes that are safe once multiplied by their steps */
} Quantiser;

/* Where the samples of a BlockRow go. */
typedef struct {
    uint8_t *first;
    size_t stride, step; /* between rows, and between blocks */
} SampleRow;

/* Dequantises and transforms. False if a block is not safe, as dct.h has it; a twin may be a little
 * stricter. */
typedef bool InverseTransform(BlockRow blocks, const Quantiser *quantiser, SampleRow to);

/* The rows of planes may be read and written this far past their ends. */
enum { ROW_SLACK = 128 };

typedef struct {
    InverseTransform *transforms[BLOCK_SIDE + 1]; /* by the samples that a block gives each way */
    /* Makes the coefficients of each block's set larger in magnitude by the bit. The sets lie as
     * far apart as the blocks. */
    void (*correct)(BlockRow blocks, const CoefficientSet *sets, int bit);
    /* Makes two samples of each of `count`, for UPSAMPLE_ACROSS or UPSAMPLE_BOTH. The rows have a
     * neighbour at each end, and are one and the same for the first. */
    void (*upsample)(const uint8_t *near, const uint8_t *far, int count, Upsampling upsampling,
                     uint8_t *to);
    /* It writes nothing past the last pixel. */
    void (*to_rgb)(const uint8_t *luma, const uint8_t *cb, const uint8_t *cr, int count,
                   uint8_t *rgb);
} JpegKernels;

extern const JpegKernels jpeg_plain_kernels;
/* It needs no twin. */
InverseTransform jpeg_transform_to_1;

/* NULL if the processor lacks AVX2 or BMI2. */
const JpegKernels *jpeg_avx2_kernels(void);
