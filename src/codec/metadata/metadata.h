/* What a file says beside its pixels, in a form that either format can write. */
#pragma once

#include "core/buffer.h"
#include "core/image.h"

/* The most metadata that a file may hold, counted after any decompression. */
enum { MAX_METADATA_BYTES = 16 << 20 };

typedef enum {
    DENSITY_ASPECT, /* x and y give only the pixels' shape */
    DENSITY_PER_INCH,
    DENSITY_PER_CENTIMETRE,
    DENSITY_PER_METRE,
} DensityUnit;

/* Pixels to a unit. All zeros means that none is recorded. */
typedef struct {
    DensityUnit unit;
    uint32_t x, y;
} Density;

/* All zeros is empty. An empty buffer means that the file has no such part. */
typedef struct {
    Density density;
    Buffer profile; /* ICC, uncompressed */
    Buffer exif;    /* from the TIFF header on */
    Buffer xmp;     /* the packet, uncompressed */
    Buffer comment; /* the first JPEG comment, or PNG text keyed "Comment", for the other format */

    /* These are written only to the format that they came from. */
    Buffer png_colour;   /* whole gAMA, cHRM, sRGB and cICP chunks, with lengths and checksums */
    Buffer png_text;     /* whole tEXt, zTXt and iTXt chunks, but for the XMP's */
    Buffer jpeg_text;    /* whole COM and IPTC segments, with markers and lengths */
    Buffer extended_xmp; /* what did not fit the JPEG's first XMP segment */
} Metadata;

/* How kept metadata has to change to describe the output. */
typedef struct {
    Shape shape;
    bool upright, keep_position;
    bool transposed;    /* turning it upright has swapped its axes */
    bool only_position; /* nothing else of the EXIF is wanted */
    bool is_srgb;       /* the colours were converted */
    int density;        /* dots an inch; 0 leaves it */
} MetadataEdits;

/* Empties every part and keeps its memory. */
void metadata_clear(Metadata *metadata);
void metadata_free(Metadata *metadata);
size_t metadata_size(const Metadata *metadata);
/* Sets the error for a file past MAX_METADATA_BYTES, and returns false. */
bool metadata_over_limit(Error *err);
/* Says that this part of the metadata is damaged and was left out. */
void warn_of_damaged(Warnings *warnings, const char *part_name);

/* Rounded to the nearest, and at least 1. A density with no unit stays as it is. */
Density density_in_unit(Density density, DensityUnit unit);
