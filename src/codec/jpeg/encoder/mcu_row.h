/* Gathers rows of pixels as YCbCr until they make a row of MCUs, and turns that into blocks. */
#pragma once

#include "codec/jpeg/encoder/kernels.h"
#include "core/buffer.h"
#include "core/encoding.h"
#include "core/image.h"

/* All zeros is a valid start. It keeps its memory from one picture to the next. */
typedef struct {
    const EncoderKernels *kernels;
    Shape shape;
    int factor; /* luma blocks along a side of an MCU */
    int mcus, blocks_in_mcu;
    int rows_taken;
    Divisors divisors[2]; /* for luma and for chroma */
    Buffer memory;
    QuantisedBlock *blocks; /* MCU by MCU */
    uint8_t *planes[3];
    size_t strides[3];
    uint8_t *odd_row; /* pixels that wait for the row below them */
} McuRow;

bool mcu_row_start(McuRow *row, const EncoderKernels *kernels, Shape shape,
                   const Encoding *encoding, Error *err);
/* Takes rows off the top of `pixels`. True as soon as that has given new blocks, and false once
 * there are no more rows. */
bool mcu_row_fill(McuRow *row, Image *pixels);
/* A component's upper (0) or lower (1) row of blocks, as far as they show the picture. */
BlockRow mcu_row_blocks(const McuRow *row, int component, int line);
/* Sets each block's DC step, with `shift` low bits left out, and keeps each component's last DC. */
void mcu_row_predict(const McuRow *row, int shift, int last_dc[3]);
void mcu_row_free(McuRow *row);

static inline int mcu_row_block_count(const McuRow *row)
{
    return row->mcus * row->blocks_in_mcu;
}
