/* The encoder's inner loops. Those in plain C are the specification of their AVX2 twins. */
#pragma once

#include "codec/jpeg/encoder/symbols.h"
#include "codec/jpeg/sampling.h"

/* Kernels take whole steps of this many pixels, which is two blocks. */
enum { STEP_PIXELS = 16 };

typedef struct {
    uint8_t *luma, *cb, *cr;
} YccRows;

typedef struct {
    _Alignas(16) int16_t values[BLOCK_SIZE]; /* quantised, in zigzag order */
    uint64_t nonzero;                        /* bit k is for values[k] */
    /* These two are not the transform's to set. */
    int16_t dc_step; /* from the last block of the same component */
    bool is_chroma;
} QuantisedBlock;

/* One component's blocks in a row, which lie among the others' in the order of the MCUs. */
typedef struct {
    QuantisedBlock *first;
    int count;
    int step, pair_step; /* from an even block to the next one, and to the next even one */
} BlockRow;

static inline QuantisedBlock *block_in_row(const BlockRow *row, int index)
{
    return row->first + (ptrdiff_t)(index >> 1) * row->pair_step +
           (ptrdiff_t)(index & 1) * row->step;
}

/* What divides a block's coefficients, row by row. A quotient is also the upper half of a 16-bit
 * product with `reciprocals`, and then of one with `scales`. */
typedef struct {
    uint16_t divisors[BLOCK_SIZE], halves[BLOCK_SIZE], reciprocals[BLOCK_SIZE], scales[BLOCK_SIZE];
} Divisors;

/* No progressive scan leaves more low bits than this for later. */
enum { MAX_REFINEMENTS = 2 };

/* A block's AC coefficients as progressive scans see them. The highest bit is the first one's. */
typedef struct {
    uint64_t reaches[MAX_REFINEMENTS + 1]; /* the magnitude is at least 2^i */
    uint64_t negative;
    /* Bit i of each magnitude that reaches 2^(i + 1), one after another. */
    uint64_t corrections[MAX_REFINEMENTS];
} BlockMasks;

typedef struct {
    void (*convert)(const uint8_t *rgb, int width, YccRows out);
    /* Two rows of pixels give two of luma, `stride` apart, and one of chroma at half the width. */
    void (*convert_420)(const uint8_t *upper, const uint8_t *lower, int width, YccRows out,
                        size_t stride);
    /* Transforms and quantises. It may go on to an even number of blocks. */
    void (*transform)(const uint8_t *samples, size_t stride, const Divisors *divisors,
                      const BlockRow *row);
    void (*list_symbols)(const QuantisedBlock *blocks, int count, SymbolList *list);
    void (*find_masks)(const BlockRow *row, BlockMasks *masks);
} EncoderKernels;

extern const EncoderKernels jpeg_plain_encoder_kernels;

/* NULL if this processor is better served by libjpeg-turbo, and cannot be assumed to run the
 * functions marked WITH_BMI2. */
const EncoderKernels *jpeg_avx2_encoder_kernels(void);
