/* What a file says beside its pixels, in a form that any format can write. */
#pragma once

#include "codec/metadata/omissions.h"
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
    Buffer profile;        /* ICC, uncompressed */
    Buffer exif;           /* from the TIFF header on */
    Buffer xmp;            /* the packet, uncompressed */
    Buffer extended_xmp;   /* what did not fit a JPEG's first XMP segment */
    Buffer photoshop;      /* image resources, of which IPTC is one */
    Buffer comment;        /* the first JPEG comment, or PNG text keyed "Comment" */
    Buffer author, rights; /* PNG texts that an excerpt of the EXIF can take over */

    /* These are written only to the format that they came from. */
    Buffer png_colour;  /* whole gAMA, cHRM, sRGB and cICP chunks, with lengths and checksums */
    Buffer texts;       /* whole segments or chunks of text, the comment's included */
    Buffer unknown;     /* whole segments or chunks that only their makers can read */
    bool has_more_text; /* `texts` say more than `comment` does */

    Omissions omissions;
} Metadata;

/* The most bytes of each part that a format can hold; 0 if it has no place for the part. */
typedef struct {
    size_t exif, xmp, extended_xmp, photoshop, comment;
    bool density_needs_exif; /* the format has no other place for it */
} MetadataRoom;

/* Empties every part and keeps its memory. */
void metadata_clear(Metadata *metadata);
void metadata_free(Metadata *metadata);
size_t metadata_size(const Metadata *metadata);
/* Sets the error for a file past MAX_METADATA_BYTES, and returns false. */
bool metadata_over_limit(Error *err);

/* Rounded to the nearest, and at least 1. A density with no unit stays as it is. */
Density density_in_unit(Density density, DensityUnit unit);
