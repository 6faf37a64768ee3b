/* Holds the samples of one row of MCUs, as far as a region needs them, and makes pixels of them. */
#pragma once

#include "codec/jpeg/decoder/kernels.h"
#include "core/buffer.h"
#include "core/image.h"

typedef struct {
    Quantiser quantiser;
    int block_side;
    int h_factor, v_factor; /* blocks in an MCU */
    /* At the first wanted MCU. The row above it has the last one of the MCUs before. */
    uint8_t *samples;
    size_t stride;
} Plane;

/* It starts as all zeros, and keeps its memory from one picture to the next. */
typedef struct {
    Plane of[3];
    int count;
    const JpegKernels *kernels;
    McuGrid grid;
    ChromaLayout chroma;
    Upsampling upsampling;
    Rect region;
    int mcu_width, mcu_height;             /* in pixels */
    int first_mcu, end_mcu, first_mcu_row; /* that the region needs */
    int mcu_row;                           /* that is held */
    uint8_t *upsampled[2];
    Buffer memory;
} Planes;

bool planes_start(Planes *planes, const JpegScan *scan, const DecodeRequest *request,
                  const JpegKernels *kernels, Error *err);
void planes_free(Planes *planes);

/* A row of MCUs comes in pieces, between these two. */
void planes_begin_row(Planes *planes, int mcu_row);
void planes_end_row(const Planes *planes);
/* Takes `count` MCUs from `column` on. False if a block is not safe. */
bool planes_transform(const Planes *planes, Block *blocks, int column, int count);

/* The row of MCUs that has to be held for the picture's row `y`. */
int planes_last_mcu_row(const Planes *planes, int y);
/* Writes the region's part of that row. */
void planes_give_row(const Planes *planes, int y, uint8_t *to);
