/* Chooses a palette for a picture. All is in integers, so every machine chooses the same. */
#pragma once

#include "codec/palette/cluster.h"

typedef struct {
    Histogram histogram;
    Point points[MAX_CELLS];
    uint8_t indices[MAX_CELLS]; /* each cell's place in the palette */
} Quantiser;

/* Gives the picture's own colours if it has at most `wanted`, and otherwise as many that are near
 * them. They are in order of alpha, and then of brightness. */
void quantise(Quantiser *quantiser, const Image *picture, int wanted, Palette *palette);
