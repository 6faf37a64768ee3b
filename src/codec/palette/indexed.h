/* Pictures whose pixels are small numbers: places in a palette, or levels of gray. */
#pragma once

#include "core/buffer.h"
#include "core/image.h"

enum { MAX_COLOURS = 256 };

typedef struct {
    int count;
    uint8_t colours[MAX_COLOURS][4]; /* RGBA, not premultiplied */
} Palette;

/* It borrows its rows. They are packed as PNG, TIFF and BMP all pack them, with the first pixel in
 * a byte's highest bits. */
typedef struct {
    int width, height;
    int depth;       /* bits to a pixel: 1, 2, 4 or 8 */
    Palette palette; /* if it is empty, the numbers are levels of gray, and 0 is black */
    const uint8_t *rows;
    size_t stride;
} IndexedPicture;

static inline size_t packed_row_size(int width, int depth)
{
    return ((size_t)width * (size_t)depth + 7) / 8;
}

static inline const uint8_t *indexed_row(const IndexedPicture *picture, int y)
{
    return picture->rows + (size_t)y * picture->stride;
}

static inline bool indexed_is_bilevel(const IndexedPicture *picture)
{
    return picture->depth == 1 && picture->palette.count == 0;
}

/* How many of the first colours it takes to include all that are not opaque. */
int palette_alpha_count(const Palette *palette);
bool palette_is_gray(const Palette *palette);
/* The colour's first place, or -1. */
int palette_find(const Palette *palette, const uint8_t colour[4]);
/* Appends the colour if it is new. False if that would make more than `most`. */
bool palette_admit(Palette *palette, const uint8_t colour[4], int most);
/* The smallest depth that tells this many colours apart. */
int depth_for_colours(int count);
/* A palette needs an RGB profile, and levels of gray a gray one. This replaces one of the other
 * kind with its counterpart, or with none for black and white. */
bool indexed_fit_profile(const IndexedPicture *picture, Buffer *profile, Error *err);

/* `packed` may be `indices`, or lie before it. */
void pack_indices(const uint8_t *indices, int width, int depth, uint8_t *packed);
/* Fills the one row of `out` with the colours of a packed row, from its pixel `first` on. One
 * channel takes each colour's red. */
void palette_expand(const Palette *palette, const uint8_t *packed, int depth, int first,
                    const Image *out);
