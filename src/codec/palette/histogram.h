/* Counts a picture's colours in a bounded number of cells. Each colour has a cell of its own for as
 * long as they suffice. Then low bits are dropped, one channel at a time, and cells merge. */
#pragma once

#include "core/image.h"

enum { MAX_CELLS = 1 << 15, HISTOGRAM_SLOT_BITS = 17 };

typedef struct {
    uint64_t count;
    uint64_t sums[4]; /* of red, green and blue, each times alpha, and of alpha times 255 */
} Cell;

typedef struct {
    int count;
    int dropped_bits; /* 0 while each cell is one colour */
    uint32_t mask;
    uint32_t keys[MAX_CELLS]; /* red is the lowest byte, and alpha the highest */
    Cell cells[MAX_CELLS];
    uint16_t slots[1 << HISTOGRAM_SLOT_BITS]; /* a hash table of cells' numbers, plus 1 */
} Histogram;

/* No cell mixes transparent, translucent and opaque pixels. */
void histogram_fill(Histogram *histogram, const Image *picture);
/* Replaces the start of a row of the same picture with a byte for each pixel: its cell's value. */
void histogram_map(const Histogram *histogram, const uint8_t *values, const Image *picture, int y);
