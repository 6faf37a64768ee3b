/* How a PNG stores its picture. */
#pragma once

#include "codec/palette/stored.h"
#include "codec/png/chunk.h"

/* IHDR's fields. */
enum { WIDTH_AT = 0, HEIGHT_AT = 4, DEPTH_AT = 8, COLOUR_TYPE_AT = 9 };
enum { COMPRESSION_AT = 10, FILTER_METHOD_AT = 11, INTERLACE_AT = 12 };

typedef enum {
    COLOUR_GRAY = 0,
    COLOUR_RGB = 2,
    COLOUR_INDEXED = 3,
    COLOUR_GRAY_ALPHA = 4,
    COLOUR_RGBA = 6,
} ColourType;

/* It borrows the file's bytes. */
typedef struct {
    Bytes file;
    Shape shape; /* once decoded */
    int depth;
    ColourType colour_type;
    bool interlaced, animated;
    bool is_as_stored;                   /* `shape` is that of StoredSamples */
    Bytes header, palette, transparency; /* IHDR's, PLTE's and tRNS's data, if valid and of use */
    size_t data_size;                    /* of all IDAT chunks */
    WalkState end;
    Bytes trailer; /* what follows IEND */
} Layout;

/* Walks the chunks, and reads none of the picture's data. */
bool layout_read(Bytes file, Layout *layout, Warnings *warnings, Error *err);
/* Has it decoded as these samples, unless they are all zeros. */
void layout_follow(Layout *layout, const StoredSamples *stored);
/* Checks the checksum of each critical chunk, which means reading the whole file. */
bool layout_verify(const Layout *layout, Error *err);
/* Sets the error for a file whose picture data stops early, and returns false. */
bool layout_lacks_data(const Layout *layout, Error *err);
