/* The four kinds of progressive scan. Each function reads a run of a scan's MCUs, with no restart
 * among them. */
#pragma once

#include "codec/jpeg/decoder/scan_reader.h"

typedef struct {
    const ProgressiveScan *spec;
    ScanReader reader;
    ShortTable tables[3]; /* for each of its components */
} ScanState;

/* Some neighbours in a row of a scan's MCUs. Unless the scan has several components, those are
 * single blocks, and a pair of them may lie in one of the picture's MCUs. */
typedef struct {
    int first, end;     /* columns */
    int pair_shift;     /* 1 where there are such pairs; else 0 */
    int blocks_in_unit; /* of the scan's MCU */
    McuGrid grid;
    int offset; /* of the first column's first block in the picture's MCU */
    Block *blocks;
    CoefficientSet *nonzero, *corrections; /* for each of `blocks` */
    const uint8_t *places;                 /* by coefficient_bit */
} ScanRun;

static inline int run_block(const ScanRun *run, int column)
{
    return (column >> run->pair_shift) * run->grid.blocks + run->offset +
           (column & run->pair_shift);
}

void read_first_dc(ScanState *scan, const ScanRun *run);
void refine_dc(ScanState *scan, const ScanRun *run);
void read_first_band(ScanState *scan, const ScanRun *run);
/* It stores the coefficients that become non-zero, and leaves those that are to grow in
 * `corrections`. */
void refine_band(ScanState *scan, const ScanRun *run);
