/* Samples that stand for classes or depths are not colours, so they go from decoder to encoder as
 * they are stored. In between, a sample of up to 8 bits has a byte, and one of 16 has two, high
 * byte first. Each byte counts as a channel, which does no harm to ops that only move pixels. */
#pragma once

#include "codec/palette/indexed.h"

/* All zeros stands for a picture of colours. */
typedef struct {
    int depth;     /* 1, 2, 4, 8 or 16 */
    int samples;   /* to a pixel */
    Bytes png_key; /* the data of a tRNS chunk that names one transparent value */
    Palette palette;
} StoredSamples;

static inline int stored_channels_of(const StoredSamples *stored)
{
    return stored->depth == 16 ? 2 * stored->samples : stored->samples;
}

/* Whether they would come out the same if they were taken for colours. */
static inline bool stored_is_plain(const StoredSamples *stored)
{
    return stored->depth == 0 ||
           (stored->depth == 8 && !stored->palette.count && !stored->png_key.size);
}

/* For the indices into a palette, which is made opaque unless `has_alpha`. */
StoredSamples stored_indices(const Palette *palette, int depth, bool has_alpha);
/* With this, palette_expand gives one channel the indices themselves. */
Palette palette_of_indices(void);

/* Gathers such rows for an encoder, packed. All zeros is ready for use. */
typedef struct {
    Buffer bytes;
    Image packed;           /* below 8 bits, each byte counts as a pixel */
    IndexedPicture indexed; /* the same rows, with a palette that has grown to hold every index */
    int next_row;
} StoredPicture;

bool stored_start(StoredPicture *picture, const StoredSamples *stored, Shape shape, Error *err);
void stored_add_rows(StoredPicture *picture, const Image *rows);
