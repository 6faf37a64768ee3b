/* How a page's samples come from libtiff. They come in blocks: tiles, or strips, which are as wide
 * as the picture. Blocks that lie side by side make a band. */
#pragma once

#include "codec/palette/indexed.h"
#include "codec/tiff/library.h"

typedef enum { MODEL_GRAY, MODEL_PALETTE, MODEL_RGB, MODEL_CMYK } ColourModel;

enum { MAX_USED_SAMPLES = 5 };

typedef struct {
    Shape shape; /* once decoded */
    ColourModel model;
    int depth;
    bool is_float, zero_is_white, is_premultiplied;
    Palette palette; /* gray of up to 8 bits has one too */

    int samples;                            /* of a stored pixel */
    int used_count, used[MAX_USED_SAMPLES]; /* the colour's samples, and then alpha's */
    bool has_planes;                        /* each sample has blocks of its own */
    bool is_tiled;
    bool comes_as_rgba;    /* it is YCbCr, which libtiff converts a band at a time */
    bool is_inflated_here; /* see inflate.h */
    int block_width, block_height;
    size_t block_stride, block_size;
    size_t library_memory;
} TiffLayout;

/* Opens a page, and readies libtiff to give it in this layout. */
bool tiff_open_layout(TiffFile *file, Bytes bytes, size_t directory, TiffLayout *layout,
                      Error *err);

static inline int layout_planes(const TiffLayout *layout)
{
    return layout->has_planes ? layout->used_count : 1;
}

static inline int layout_blocks_across(const TiffLayout *layout)
{
    return (layout->shape.width - 1) / layout->block_width + 1;
}

static inline size_t layout_band_size(const TiffLayout *layout)
{
    return size_mul(layout->block_size,
                    (size_t)layout_blocks_across(layout) * (size_t)layout_planes(layout));
}
