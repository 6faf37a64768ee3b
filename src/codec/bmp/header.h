/* How a BMP stores its picture, in any of the headers of Windows and OS/2. */
#pragma once

#include "codec/colour/tags.h"
#include "codec/metadata/metadata.h"
#include "codec/palette/indexed.h"

/* It borrows the file's bytes. */
typedef struct {
    Shape shape; /* once decoded */
    int depth;   /* bits to a pixel: up to 8 with a palette, otherwise 16, 24 or 32 */
    bool is_top_down, has_runs;
    uint32_t masks[4]; /* each is one stretch of a pixel's bits: red, green, blue and alpha */
    Palette palette;
    Bytes data;    /* from the first stored row to the file's end */
    size_t stride; /* without runs */
    Density density;
    ColourTags colour;
    Bytes profile;
    bool lacks_profile; /* it names one that is not in the file */
} BmpHeader;

bool bmp_read_header(Bytes file, BmpHeader *header, Error *err);
/* How many rows the file holds, unless they are coded as runs. */
int bmp_whole_rows(const BmpHeader *header);
