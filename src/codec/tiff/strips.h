/* Compresses a page's rows, and appends them to its file in strips. */
#pragma once

#include "codec/palette/indexed.h"

/* What the page's directory has to say of them, in TIFF's own numbers. */
typedef struct {
    int width, height, samples, depth;
    unsigned compression, photometric, predictor;
    const Palette *palette; /* NULL if there is none */
    int rows_per_strip;
    size_t start; /* of the first strip, which the others follow */
} Strips;

/* All zeros is ready for use. */
typedef struct {
    struct libdeflate_compressor *compressor;
    int effort;
    Buffer rows;
    Buffer sizes; /* a uint32_t for each strip */
} StripWriter;

/* What the writer holds, and what the strips may take, with their offsets and sizes. */
size_t strips_memory(Shape shape, int effort);
size_t strips_room(Shape shape);

bool strips_start(StripWriter *writer, int effort, Error *err);
bool strips_of_pixels(StripWriter *writer, const Image *picture, Buffer *file, Strips *strips,
                      Error *err);
/* Black and white is coded in G4. A TIFF's palette has no alpha, so one with any is spelt out. */
bool strips_of_indices(StripWriter *writer, const IndexedPicture *picture, Buffer *file,
                       Strips *strips, Error *err);
void strips_free(StripWriter *writer);
